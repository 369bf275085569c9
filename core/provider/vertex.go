package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/oauth2/google"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
)

var vertex = cloud{
	switches: []string{"CLAUDE_CODE_USE_VERTEX", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_ENTERPRISE"},
	signs:    []string{"ANTHROPIC_VERTEX_PROJECT_ID"}, catalogs: []string{"anthropic", "gemini"},
	defaultModel: func(c *Choice) string { return c.claudeIfSet("CLAUDE_CODE_USE_VERTEX", "ANTHROPIC_VERTEX_PROJECT_ID") },
	locate:       locateVertex, authorize: authorizeForGoogle,
}

// claudeIfSet returns the default Claude model if one of the variables is set.
func (c *Choice) claudeIfSet(variables ...string) string {
	if c.firstSet(variables...) == "" {
		return ""
	}
	return cmp.Or(c.getenv("ANTHROPIC_MODEL"), defaultClaude)
}

func locateVertex(c *Choice, p *Provider, format event.Format, root string) error {
	project := c.firstSet("GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID")
	region := c.firstSet("GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION")
	publisher, version, variable := "google", "/v1beta1", "GOOGLE_VERTEX_BASE_URL"
	if format == event.FormatMessages {
		project, region = cmp.Or(c.getenv("ANTHROPIC_VERTEX_PROJECT_ID"), project), cmp.Or(c.getenv("CLOUD_ML_REGION"), region)
		publisher, version, variable = "anthropic", "/v1", "ANTHROPIC_VERTEX_BASE_URL"
	}
	if project == "" {
		file, _ := c.googleCredentials() // whose faults come up with the first request
		project = cmp.Or(file.Project, file.QuotaProject)
	}
	if project == "" {
		return errors.New("no project for vertex: set GOOGLE_CLOUD_PROJECT")
	}
	region = cmp.Or(region, "global")
	host := region + "-aiplatform.googleapis.com"
	switch region {
	case "global":
		host = "aiplatform.googleapis.com"
	case "us", "eu":
		host = "aiplatform." + region + ".rep.googleapis.com"
	}
	root = cmp.Or(root, c.firstSet(variable, "ANTHROPIC_VERTEX_BASE_URL", "GOOGLE_VERTEX_BASE_URL"), "https://"+host)
	p.BaseURL = fmt.Sprintf("%s/projects/%s/locations/%s/publishers/%s",
		under(version)(strings.TrimSuffix(root, "/v1")), url.PathEscape(project), region, publisher)
	return checkLabel(region, "GOOGLE_CLOUD_LOCATION or CLOUD_ML_REGION")
}

// A credentialsFile holds Google's application default credentials.
type credentialsFile struct {
	Type         google.CredentialsType `json:"type"`
	Project      string                 `json:"project_id"`
	QuotaProject string                 `json:"quota_project_id"`
	// data is nil if there is no such file, as on a machine inside Google's cloud.
	data []byte
}

func (c *Choice) googleCredentials() (file credentialsFile, err error) {
	gcloud := filepath.Join(c.home(), ".config", "gcloud")
	if appData := c.getenv("APPDATA"); appData != "" {
		gcloud = filepath.Join(appData, "gcloud")
	}
	named := c.getenv("GOOGLE_APPLICATION_CREDENTIALS")
	path := cmp.Or(named, filepath.Join(cmp.Or(c.getenv("CLOUDSDK_CONFIG"), gcloud), "application_default_credentials.json"))
	if named == "" && !filepath.IsAbs(path) {
		return file, nil // With no home, the path would be the workspace's.
	}
	if file.data, err = os.ReadFile(path); errors.Is(err, fs.ErrNotExist) && named == "" {
		return file, nil
	}
	if err == nil && json.Unmarshal(file.data, &file) != nil {
		err = fmt.Errorf("%s does not hold Google credentials as JSON", path)
	}
	return file, err
}

func authorizeForGoogle(c *Choice, s *wire.Server) error {
	const login = `run "gcloud auth application-default login", or set GOOGLE_APPLICATION_CREDENTIALS`
	file, err := c.googleCredentials()
	if project := cmp.Or(c.getenv("GOOGLE_CLOUD_QUOTA_PROJECT"), file.QuotaProject); project != "" {
		s.Header.Set("X-Goog-User-Project", project)
	}
	s.KeyAdvice = "check that the account may use this model, or " + login
	s.Renew = untilExpiry(func(ctx context.Context) (string, time.Time, error) {
		token, expires, err := c.googleToken(ctx)
		if err != nil {
			return "", time.Time{}, fmt.Errorf("no Google credentials (%w); %s", err, login)
		}
		c.hide(token)
		return token, expires, nil
	})
	return err
}

// googleToken reads the file each time, so that a new login takes effect at once.
func (c *Choice) googleToken(ctx context.Context) (string, time.Time, error) {
	const scope = "https://www.googleapis.com/auth/cloud-platform"
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	file, err := c.googleCredentials()
	credentials := &google.Credentials{TokenSource: google.ComputeTokenSource("", scope)}
	if err == nil && file.data != nil {
		credentials, err = google.CredentialsFromJSONWithType(ctx, file.data, file.Type, scope)
	}
	if err != nil {
		return "", time.Time{}, err
	}
	token, err := credentials.TokenSource.Token()
	if err != nil {
		return "", time.Time{}, err
	}
	return token.AccessToken, token.Expiry, nil
}
