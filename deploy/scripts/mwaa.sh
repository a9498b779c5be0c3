#!/bin/sh
# Puts the config, as it is now, into effect on MWAA: the stack, the DAGs, and the plugins and requirements.
environment=${1:?usage: sh mwaa.sh ENVIRONMENT [Parameter=Value ...]}
. "$(dirname "$0")/aws.sh"
shift

ask() { aws mwaa get-environment --name "$environment" --query "Environment.$1" --output text; }
version=$(ask AirflowVersion)
case $version in
3.[3-9].*) ;;
*) echo "$environment has Airflow $version, and this needs 3.3 or a later 3." >&2 && exit 2 ;;
esac
role=$(ask ExecutionRoleArn)
bucket=$(ask SourceBucketArn)
folder=$(ask DagS3Path)
bucket=${bucket##*:}
dags=s3://$bucket/${folder%/}

# An environment has only one of each of these files, so ours are merged into those that it has.
theirs=$(mktemp -d)
trap 'rm -rf "$theirs"' EXIT
fetch() {
  key=$(ask "$1S3Path")
  pinned=$(ask "$1S3ObjectVersion")
  case $key in None | "") return ;; esac
  case $pinned in None | "") pinned= ;; esac
  echo "Merging with s3://$bucket/$key, version ${pinned:-latest}."
  aws s3api get-object --bucket "$bucket" --key "$key" ${pinned:+"--version-id=$pinned"} "$theirs/$2" >/dev/null
}
fetch Plugins plugins.zip
fetch Requirements requirements.txt
aws s3 sync --only-show-errors "$dags" "$theirs" --exclude '*' \
  --include .airflowignore --include .memory-lifecycle --include config.yaml
aws s3api list-objects-v2 --bucket "$bucket" --prefix "${folder%/}/" --delimiter / --output json \
  --query '[Contents[].Key, CommonPrefixes[].Prefix]' >"$theirs/listing.json"

bundle --merge "$theirs"
sh "$here/stack.sh" "${role##*/}" "$@"
bundle --merge "$theirs" # again, since the config now has the stack's outputs

put() {
  aws s3api put-object --bucket "$bucket" --key "memory-lifecycle/$1" --body "$here/$1" --query VersionId --output text
}
if ! cmp -s "$here/plugins.zip" "$theirs/plugins.zip" || ! cmp -s "$here/requirements.txt" "$theirs/requirements.txt"; then
  plugins=$(put plugins.zip)
  requirements=$(put requirements.txt)
  aws mwaa update-environment --name "$environment" \
    --plugins-s3-path memory-lifecycle/plugins.zip "--plugins-s3-object-version=$plugins" \
    --requirements-s3-path memory-lifecycle/requirements.txt "--requirements-s3-object-version=$requirements" >/dev/null
  echo "$environment is restarting. Go on when it is available again."
fi

# The list of our names goes first. The rest is copied, since `sync` could take an edited config for the one there.
aws s3 cp --only-show-errors "$here/dags/.memory-lifecycle" "$dags/.memory-lifecycle"
aws s3 sync --only-show-errors --delete "$here/dags/memory_lifecycle" "$dags/memory_lifecycle"
aws s3 cp --only-show-errors --recursive --exclude 'memory_lifecycle/*' "$here/dags" "$dags"
echo "The DAGs are uploaded."
