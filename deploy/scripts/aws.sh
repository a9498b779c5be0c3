# What the other scripts share: where the caller is, and how a stack is deployed.
set -eu
here=$(cd "$(dirname "$0")" && pwd)

bundle() {
  memory-lifecycle bundle --config {{ config }} --stack {{ stack }} --out "$here" {{ "--own-airflow " if own_airflow }}"$@" >/dev/null
}

# The config may have changed since these scripts were written.
if [ -z "${MEMORY_LIFECYCLE_BUNDLED:-}" ]; then
  bundle
  export MEMORY_LIFECYCLE_BUNDLED=yes
  exec sh "$0" "$@"
fi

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

# Another role would take the policies from the one that runs the nights now, so it must be named a second time.
same_role() {
  had=$(aws cloudformation describe-stacks --stack-name "$1" --output text \
    --query "Stacks[0].Parameters[?ParameterKey=='${2%%=*}'].ParameterValue")
  wanted=$2
  shift 2
  case " ${wanted%%=*}=$had $* " in *" $wanted "*) return ;; esac
  echo "The stack serves the role $had. To take its policies away from that, add $wanted." >&2
  exit 2
}

# deploy STACK TEMPLATE RoleParameter=Value Parameter=Value ...
# A parameter that is not given keeps its value, and the last given counts.
deploy() {
  name=$1 template=$2
  shift 2
  known=$(existing "$name")
  if [ -z "$known" ]; then
    set -- MakeTrail=none "$@"
  else
    same_role "$name" "$@"
  fi
  aws cloudformation deploy --stack-name "$name" --template-file "$here/$template" --capabilities CAPABILITY_NAMED_IAM \
    --no-fail-on-empty-changeset --parameter-overrides "$@"
}
