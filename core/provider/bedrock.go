package provider

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sigv4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
)

var bedrock = cloud{
	switches: []string{"CLAUDE_CODE_USE_BEDROCK"}, catalogs: []string{"bedrock"},
	locate: locateBedrock, authorize: signForAWS,
}

func (c *Choice) awsRegion() string {
	return cmp.Or(c.firstSet("AWS_REGION", "AWS_DEFAULT_REGION"), "us-east-1")
}

func locateBedrock(c *Choice, p *Provider, format event.Format, root string) error {
	path, variable := "/openai/v1", "AWS_BEDROCK_BASE_URL"
	if format == event.FormatMessages {
		path, variable = "/anthropic/v1", "ANTHROPIC_BEDROCK_BASE_URL"
	}
	// A gateway that is named for one format is a better guess than AWS for the other.
	root = cmp.Or(root, c.firstSet(variable, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "ANTHROPIC_BEDROCK_BASE_URL", "AWS_BEDROCK_BASE_URL"),
		"https://bedrock-runtime."+c.awsRegion()+".amazonaws.com")
	p.BaseURL = under(path)(strings.TrimSuffix(root, "/openai/v1"))
	return checkLabel(c.awsRegion(), "AWS_REGION")
}

func signForAWS(c *Choice, s *wire.Server) error {
	credentials, signer, service := untilExpiry(c.awsCredentials), sigv4.NewSigner(), "bedrock"
	if strings.HasPrefix(s.URL.Host, "bedrock-mantle.") {
		service = "bedrock-mantle"
	}
	s.KeyAdvice = "check your AWS credentials, and that they may use this model in " + c.awsRegion()
	s.Sign = func(req *http.Request, refused bool) error {
		current, err := credentials(req.Context(), refused)
		if err != nil {
			return err
		}
		sum := sha256.New()
		if req.GetBody != nil {
			body, _ := req.GetBody() // which is in memory
			_, _ = io.Copy(sum, body)
		}
		return signer.SignHTTP(req.Context(), current, req, hex.EncodeToString(sum.Sum(nil)), service, c.awsRegion(), time.Now())
	}
	return nil
}

// awsCredentials leaves profiles, single sign-on and roles to the AWS CLI. The
// library for them would make vtcode 3 MB larger and slower to start.
func (c *Choice) awsCredentials(ctx context.Context) (aws.Credentials, time.Time, error) {
	found := struct {
		aws.Credentials
		Expiration time.Time
	}{
		aws.Credentials{AccessKeyID: c.getenv("AWS_ACCESS_KEY_ID"), SecretAccessKey: c.getenv("AWS_SECRET_ACCESS_KEY"), SessionToken: c.getenv("AWS_SESSION_TOKEN")},
		time.Now().Add(time.Hour),
	}
	if !found.HasKeys() {
		output, err := c.run(ctx, "aws configure export-credentials --format process")
		if err == nil {
			err = json.Unmarshal(output, &found)
		}
		if err != nil {
			return aws.Credentials{}, time.Time{}, fmt.Errorf("no AWS credentials: set AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID "+
				"and AWS_SECRET_ACCESS_KEY, or log in with the AWS CLI (%w)", err)
		}
	}
	c.hide(found.SecretAccessKey, found.SessionToken)
	return found.Credentials, found.Expiration, nil
}
