package provider

import (
	"cmp"
	"errors"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
)

const azureKey, foundryKey = "AZURE_OPENAI_API_KEY", "ANTHROPIC_FOUNDRY_API_KEY"

var azure = cloud{
	switches: []string{"CLAUDE_CODE_USE_FOUNDRY"},
	signs:    []string{"AZURE_OPENAI_ENDPOINT", "ANTHROPIC_FOUNDRY_RESOURCE", "ANTHROPIC_FOUNDRY_BASE_URL"},
	catalogs: []string{"openai", "anthropic"},
	defaultModel: func(c *Choice) string {
		return cmp.Or(c.claudeIfSet("ANTHROPIC_FOUNDRY_RESOURCE", "ANTHROPIC_FOUNDRY_BASE_URL"), c.firstSet("AZURE_OPENAI_DEPLOYMENT", "AZURE_OPENAI_DEPLOYMENT_NAME"))
	},
	locate: locateAzure, authorize: authorizeForEntra,
}

func locateAzure(c *Choice, p *Provider, format event.Format, root string) error {
	keyVariable, resourceVariable, domain, service := azureKey, "AZURE_OPENAI_RESOURCE_NAME", ".openai.azure.com", "/openai"
	address, missing := c.firstSet("AZURE_OPENAI_BASE_URL", "AZURE_OPENAI_ENDPOINT"), "AZURE_OPENAI_ENDPOINT"
	p.keyHeader = "Api-Key"
	if format == event.FormatMessages {
		keyVariable, resourceVariable, domain, service = foundryKey, "ANTHROPIC_FOUNDRY_RESOURCE", ".services.ai.azure.com", "/anthropic"
		address, missing = c.getenv("ANTHROPIC_FOUNDRY_BASE_URL"), resourceVariable
		p.keyHeader = ""
	}
	p.KeyVariable = cmp.Or(p.override.APIKeyEnv, keyVariable)
	if p.access.APIKeyCommand != "" {
		p.keyHeader = wire.BearerHeader // What a command prints is an Entra token.
	}
	resource := c.getenv(resourceVariable)
	root = cmp.Or(root, address)
	if root == "" && resource == "" {
		return errors.New("no address for this model on azure: set " + missing)
	}
	root = strings.TrimRight(cmp.Or(root, "https://"+resource+domain), "/")
	p.BaseURL = under(service + "/v1")(strings.TrimSuffix(root, service))
	return checkLabel(resource, resourceVariable)
}

func authorizeForEntra(c *Choice, s *wire.Server) error {
	const command = "az account get-access-token --resource https://ai.azure.com --query accessToken --output tsv"
	s.KeyHeader, s.KeyAdvice = wire.BearerHeader, `run "az login", and check that the account may use this deployment`
	s.Renew = c.keyFromCommand(command, "neither "+azureKey+" nor "+foundryKey+" is set for this model, and the Azure CLI")
	return nil
}
