"""The template as CloudFormation would resolve it, with made-up names for what it creates."""

import re
from fnmatch import fnmatchcase
from functools import cache

from cfnlint.decode import cfn_yaml

from memory_lifecycle.project import ROOT

TEMPLATE, TENANT_ROLE = ROOT / "deploy/template.yaml", ROOT / "deploy/tenant-role.yaml"
ACCOUNT = "123456789012"  # moto's
NAMES = {
    "AWS::AccountId": ACCOUNT,
    "AWS::Partition": "aws",
    "AWS::Region": "us-east-1",
    "AWS::StackName": "memory",
    "AWS::NoValue": None,
    "Lake": "stack-lake",
    "Lake.Arn": "arn:aws:s3:::stack-lake",
    "TrailBucket": "stack-trail",
    "TrailBucket.Arn": "arn:aws:s3:::stack-trail",
    "Topic": f"arn:aws:sns:us-east-1:{ACCOUNT}:night",
    "DeadLetters": f"https://sqs.us-east-1.amazonaws.com/{ACCOUNT}/dead",
    "DeadLetters.Arn": f"arn:aws:sqs:us-east-1:{ACCOUNT}:dead",
}


@cache
def template(path=TEMPLATE):
    return cfn_yaml.load(str(path))


class Stack:
    def __init__(self, path=TEMPLATE, **parameters):
        self._template = template(path)
        defaults = {
            name: given["Default"].split(",") if given["Type"] == "CommaDelimitedList" else given["Default"]
            for name, given in self._template["Parameters"].items()
            if "Default" in given
        }
        self._names = NAMES | defaults | {"MakeTrail": "none"} | parameters
        self.outputs = {
            name: self._resolve(output["Value"])
            for name, output in self._template["Outputs"].items()
            if "Condition" not in output or self._holds(output["Condition"])
        }

    def resources(self, kind):
        """The properties of those that are made, by name."""
        return {
            name: self._resolve(resource["Properties"])
            for name, resource in self._template["Resources"].items()
            if resource["Type"] == kind and ("Condition" not in resource or self._holds(resource["Condition"]))
        }

    def statements(self, *policies):
        made = self.resources("AWS::IAM::ManagedPolicy")
        return [statement for name in policies for statement in made[name]["PolicyDocument"]["Statement"]]

    def _holds(self, condition):
        return self._resolve(self._template["Conditions"][condition])

    def _resolve(self, node):
        match node:
            case {"Ref": name}:
                return self._names.get(name, name)
            case {"Fn::GetAtt": parts}:
                return self._resolve({"Ref": ".".join(parts)})
            case {"Fn::Sub": [text, variables]}:
                names = self._resolve(variables)
                text = re.sub(r"\$\{([^!].*?)\}", lambda n: names.get(n[1]) or self._resolve({"Ref": n[1]}), text)
                return text.replace("${!", "${")
            case {"Fn::Sub": text}:
                return self._resolve({"Fn::Sub": [text, {}]})
            case {"Fn::Split": [separator, text]}:
                return self._resolve(text).split(separator)
            case {"Fn::Or": conditions}:
                return any(self._resolve(conditions))
            case {"Condition": str(name)}:
                return self._holds(name)
            case {"Fn::If": [condition, then, otherwise]}:
                return self._resolve(then if self._holds(condition) else otherwise)
            case {"Fn::Not": [inner]}:
                return not self._resolve(inner)
            case {"Fn::Equals": [one, other]}:
                return self._resolve(one) == self._resolve(other)
            case {"Fn::Join": [separator, parts]}:
                return separator.join(self._resolve(parts))
            case dict():
                return {key: self._resolve(value) for key, value in node.items()}
            case list():
                return [value for value in map(self._resolve, node) if value is not None]
        return node


def allows(statement, action, resource, context):
    """The part of IAM that the template uses. `context` has the request's condition keys."""
    return (
        statement["Effect"] == "Allow"
        and action in statement["Action"]
        and _matches(resource, statement["Resource"])
        and all(
            _matches(context.get(key, ""), wanted)
            for tests in statement.get("Condition", {}).values()
            for key, wanted in tests.items()
        )
    )


def _matches(value, patterns):
    return any(fnmatchcase(value, pattern) for pattern in ([patterns] if isinstance(patterns, str) else patterns))
