package kafkaauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/IBM/sarama"
	"github.com/aws/aws-msk-iam-sasl-signer-go/signer"
	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
)

// b-1.shop.abc123.c2.kafka.eu-west-1.amazonaws.com:9098, or boot-abc123.c1.kafka-serverless.eu-west-1.amazonaws.com:9098
var brokerRegion = regexp.MustCompile(`\.kafka[a-z-]*\.([a-z]+(?:-[a-z]+)+-\d+)\.`)

// IAM signs tokens for Amazon MSK. Its IAM listeners take them over OAUTHBEARER, whichever mechanism the file names.
type IAM struct {
	region      string
	credentials aws.CredentialsProvider // keeps them until they expire
}

func (s settings) usesIAM(mechanism sarama.SASLMechanism) bool {
	handlers := s["sasl.login.callback.handler.class"] + s["sasl.client.callback.handler.class"]
	return mechanism == "AWS_MSK_IAM" || mechanism == sarama.SASLTypeOAuth && strings.Contains(handlers, "IAMOAuthBearerLoginCallbackHandler")
}

// newIAM follows the JAAS options of AWS's Java library. Nothing is fetched before the first login.
func newIAM(login settings, brokers []string) (*IAM, error) {
	var region string
	if match := brokerRegion.FindStringSubmatch(strings.ToLower(strings.Join(brokers, ","))); match != nil {
		region = match[1]
	}
	config, err := awsconfig.LoadDefaultConfig(context.Background(), awsconfig.WithRegion(region),
		awsconfig.WithSharedConfigProfile(login["awsProfileName"]), awsconfig.WithLogger(logging.Nop{}))
	switch {
	case err != nil:
		return nil, fmt.Errorf("AWS's settings: %w", err)
	case config.Region == "":
		return nil, errors.New("IAM needs the cluster's region, and the brokers' names don't tell it: set AWS_REGION")
	case login["awsRoleArn"] != "":
		return &IAM{region: config.Region, credentials: assumeRole(config, login)}, nil
	}
	return &IAM{region: config.Region, credentials: config.Credentials}, nil
}

func assumeRole(config aws.Config, login settings) aws.CredentialsProvider {
	config.Region = cmp.Or(login["awsStsRegion"], config.Region)
	if key := login["awsRoleAccessKeyId"]; key != "" {
		config.Credentials = credentials.NewStaticCredentialsProvider(key, login["awsRoleSecretAccessKey"], login["awsRoleSessionToken"])
	}
	return aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(config), login["awsRoleArn"],
		func(options *stscreds.AssumeRoleOptions) {
			options.RoleSessionName = cmp.Or(login["awsRoleSessionName"], "lagmortem")
			if id := login["awsRoleExternalId"]; id != "" {
				options.ExternalID = &id
			}
		}))
}

// Token implements sarama.AccessTokenProvider. The SDK's own errors are left out, as they may quote a credential helper's output.
func (i *IAM) Token() (*sarama.AccessToken, error) {
	ctx, cancel := context.WithTimeout(context.Background(), tokenTimeout)
	defer cancel()
	token, _, err := signer.GenerateAuthTokenFromCredentialsProvider(ctx, i.region, i.credentials)
	if refusal, isRefusal := errors.AsType[smithy.APIError](err); isRefusal {
		return nil, fmt.Errorf("AWS refused credentials for IAM (%s); check the role and who may assume it", refusal.ErrorCode())
	}
	if err != nil {
		return nil, errors.New("no AWS credentials could be had for IAM; set AWS_PROFILE or AWS_ACCESS_KEY_ID, " +
			"or renew the login: `aws sts get-caller-identity` must work here")
	}
	return &sarama.AccessToken{Token: token}, nil
}

// WhyRefused words a broker's refusal of a token.
func (i *IAM) WhyRefused() string {
	return fmt.Sprintf("IAM authentication failed; check that the AWS credentials are valid and allowed kafka-cluster:Connect, "+
		"and that the cluster is in %s", i.region)
}
