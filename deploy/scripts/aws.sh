# What the other scripts share: where the caller is, and how a stack is deployed.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
region=${AWS_REGION:-${AWS_DEFAULT_REGION:-$(aws configure get region || true)}}
export AWS_REGION="${region:?name the region, in AWS_REGION}" AWS_DEFAULT_REGION="$region" AWS_PAGER=
caller=$(aws sts get-caller-identity --query Arn --output text)
partition=$(echo "$caller" | cut -d: -f2)
account=$(echo "$caller" | cut -d: -f5)

# Prints a stack's name if it exists. A failure to ask must not pass for a no.
existing() {
  aws cloudformation list-stacks --output text --query \
    "StackSummaries[?StackName=='$1' && StackStatus!='DELETE_COMPLETE' && StackStatus!='REVIEW_IN_PROGRESS'].StackName"
}

# deploy STACK TEMPLATE Parameter=Value ... A parameter that is not given keeps its value, and the last given counts.
deploy() {
  name=$1 template=$2
  shift 2
  known=$(existing "$name")
  [ -n "$known" ] || set -- MakeTrail=none "$@"
  aws cloudformation deploy --stack-name "$name" --template-file "$here/$template" --capabilities CAPABILITY_NAMED_IAM \
    --no-fail-on-empty-changeset --parameter-overrides "$@"
}
