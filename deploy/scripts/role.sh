#!/bin/sh
# Makes or updates the roles that the config names in the caller's account.
pipeline=${1:?usage: sh role.sh ROLE_ARN [Parameter=Value ...], with the role that runs the nights}
. "$(dirname "$0")/aws.sh"
shift

case $account in
{% for account, roles in accounts.items() %}
{{ account }})
  {% for name, parameters in roles.items() %}
  deploy {{ name }} tenant-role.yaml "ExecutionRoleArn=$pipeline" \
  {{ parameters }} "$@"
  {% endfor %}
  ;;
{% endfor %}
*)
  echo "The config names no role in account $account. Sign in to the account that has the memories." >&2
  exit 2
  ;;
esac
