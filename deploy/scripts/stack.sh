#!/bin/sh
# Makes or updates the stack, moves a local lake into it, and writes its outputs into the config.
role=${1:?usage: sh stack.sh ROLE_NAME [Parameter=Value ...], with the role that runs the nights}
. "$(dirname "$0")/aws.sh"
shift

# This changes nothing, and fails if the stack is another config's.
memory-lifecycle connect --config {{ config }} --stack {{ stack }} >/dev/null

deploy {{ stack }} template.yaml "ExecutionRoleName=$role" \
  {{ parameters }} "$@"

memory-lifecycle connect --config {{ config }} --stack {{ stack }} --yes
