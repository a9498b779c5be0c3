AWSTemplateFormatVersion: "2010-09-09"
Description: The role through which memory-lifecycle reaches this account's memories. See docs/tenants.md.

Parameters:
  ExecutionRoleArn:
    Type: String
    Description: The MWAA environment's execution role, in the pipeline's account.
    AllowedPattern: arn:[a-z-]+:iam::\d{12}:role/[\w+=,.@/-]+
  RoleName:
    Type: String
    Description: The role's name, as in the config's `role_arn`. Empty for a generated one.
    Default: ""
  OperatorArns:
    Type: CommaDelimitedList
    Description: The roles or users of people who run commands for these tenants. Empty for none.
    Default: ""
  MemoryArns:
    Type: CommaDelimitedList
    Description: The AgentCore memories that the config names. One may end in *, for a fleet's.
    AllowedPattern: arn:[a-z-]+:bedrock-agentcore:[a-z0-9-]+:\d{12}:memory/([\w-]+\*?|\*)
  Access:
    Type: String
    Description: What the role may do. Each step includes those before it.
    AllowedValues: [shadow, acting, erasing]
    Default: shadow
  ModelArns:
    Type: CommaDelimitedList
    Description: Bedrock models. For an inference profile, give its ARN and its foundation model's. Empty for none.
    # The config's default models, behind the profile of any geography.
    Default: "arn:aws:bedrock:*:*:inference-profile/*.anthropic.claude-haiku-4-5-20251001-v1:0,\
      arn:aws:bedrock:*::foundation-model/anthropic.claude-haiku-4-5-20251001-v1:0,\
      arn:aws:bedrock:*:*:inference-profile/*.amazon.nova-2-lite-v1:0,\
      arn:aws:bedrock:*::foundation-model/amazon.nova-2-lite-v1:0,\
      arn:aws:bedrock:*::foundation-model/openai.gpt-oss-120b-1:0"
  GuardrailArns:
    Type: CommaDelimitedList
    Description: Guardrails that screening uses. Empty for none.
    Default: ""
  MakeTrail:
    Type: String
    Description: >-
      The stack's own trail, whose data events are billed: none, the three calls that read records, or all calls.
      It has no default, so that no update removes a trail by leaving this out.
    AllowedValues: [none, reads, all]
  ExistingTrailBucket:
    Type: CommaDelimitedList
    Description: The buckets of other trails that log memories' data events. Empty for none.
    Default: ""
  OtherKeyArns:
    Type: CommaDelimitedList
    Description: The KMS keys of these memories, and of that trail. Empty for none.
    Default: ""

Conditions:
  Acts: !Not [!Equals [!Ref Access, shadow]]
  Erases: !Equals [!Ref Access, erasing]
  HasModels: !Not [!Equals [!Join ["", !Ref ModelArns], ""]]
  HasGuardrails: !Not [!Equals [!Join ["", !Ref GuardrailArns], ""]]
  HasOtherKeys: !Not [!Equals [!Join ["", !Ref OtherKeyArns], ""]]
  HasOperators: !Not [!Equals [!Join ["", !Ref OperatorArns], ""]]
  HasOtherTrails: !Not [!Equals [!Join ["", !Ref ExistingTrailBucket], ""]]
  LogsOnlyReads: !Equals [!Ref MakeTrail, reads]
  MakesTrail: !Or [!Condition LogsOnlyReads, !Equals [!Ref MakeTrail, all]]
  NamesRole: !Not [!Equals [!Ref RoleName, ""]]

Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      RoleName: !If [NamesRole, !Ref RoleName, !Ref AWS::NoValue]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              AWS: !If
                - HasOperators
                - !Split [",", !Join [",", [!Ref ExecutionRoleArn, !Join [",", !Ref OperatorArns]]]]
                - !Ref ExecutionRoleArn
            Action: [sts:AssumeRole]

  ShadowPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Score and report. It cannot change a memory.
      Roles: [!Ref Role]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: ReadTheMemories
            Effect: Allow
            Action:
              - bedrock-agentcore:GetMemory
              - bedrock-agentcore:GetMemoryRecord
              - bedrock-agentcore:ListMemoryRecords
              - bedrock-agentcore:RetrieveMemoryRecords
              - bedrock-agentcore:ListActors
              - bedrock-agentcore:ListSessions
            Resource: !Ref MemoryArns
          - {Sid: FindAFleetsMemories, Effect: Allow, Action: ["bedrock-agentcore:ListMemories"], Resource: "*"}
          - !If
            - MakesTrail
            - Sid: ReadTheTrail
              Effect: Allow
              Action: [s3:ListBucket, s3:GetObject]
              Resource: [!GetAtt TrailBucket.Arn, !Sub "${TrailBucket.Arn}/AWSLogs/*"]
            - !Ref AWS::NoValue
          - !If
            - HasOtherTrails
            - Sid: ReadOtherTrails
              Effect: Allow
              Action: [s3:ListBucket, s3:GetObject]
              Resource: !Split  # a Join's separator must be a literal, so it cannot name the partition
                - ","
                - !Sub
                  - arn:${AWS::Partition}:s3:::${Buckets},arn:${AWS::Partition}:s3:::${Files}/*AWSLogs/*
                  - Buckets: !Join [",arn:*:s3:::", !Ref ExistingTrailBucket]
                    Files: !Join ["/*AWSLogs/*,arn:*:s3:::", !Ref ExistingTrailBucket]
            - !Ref AWS::NoValue
          - !If
            - HasModels
            - Sid: AskTheModels
              Effect: Allow
              Action: [bedrock:InvokeModel, bedrock:GetFoundationModel]
              Resource: !Ref ModelArns
            - !Ref AWS::NoValue
          - {Sid: CheckModelAccess, Effect: Allow, Action: ["bedrock:GetFoundationModelAvailability"], Resource: "*"}
          - !If
            - HasGuardrails
            - {Sid: Screen, Effect: Allow, Action: ["bedrock:ApplyGuardrail"], Resource: !Ref GuardrailArns}
            - !Ref AWS::NoValue
          - !If
            - HasOtherKeys
            - Sid: UseOtherKeys
              Effect: Allow
              Action: [kms:Decrypt, kms:GenerateDataKey]
              Resource: !Ref OtherKeyArns
            - !Ref AWS::NoValue

  ActingPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: With the shadow policy, modes soft and live, restore, forget and correct.
      Roles: !If [Acts, [!Ref Role], !Ref AWS::NoValue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: ChangeRecords
            Effect: Allow
            Action:
              - bedrock-agentcore:BatchCreateMemoryRecords
              - bedrock-agentcore:BatchDeleteMemoryRecords
            Resource: !Ref MemoryArns

  ErasingPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: With the shadow policy, export, erasure and the nights that follow one up.
      Roles: !If [Erases, [!Ref Role], !Ref AWS::NoValue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: EraseRecordsAndEvents
            Effect: Allow
            Action:
              - bedrock-agentcore:BatchDeleteMemoryRecords
              - bedrock-agentcore:ListEvents
              - bedrock-agentcore:ListMemoryExtractionJobs
              - bedrock-agentcore:DeleteEvent
            Resource: !Ref MemoryArns

  # The trail. Ingest reads it as this role.

  TrailBucket:
    Type: AWS::S3::Bucket
    Condition: MakesTrail
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}}]
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      LifecycleConfiguration:
        # These files show users' namespaces, and erasure does not reach them. The lake keeps what scoring needs.
        Rules: [{Id: Expire, Status: Enabled, ExpirationInDays: 90}]

  TrailBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Condition: MakesTrail
    Properties:
      Bucket: !Ref TrailBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: CloudTrailDelivers
            Effect: Allow
            Principal: {Service: cloudtrail.amazonaws.com}
            Action: [s3:GetBucketAcl, s3:PutObject]
            Resource: [!GetAtt TrailBucket.Arn, !Sub "${TrailBucket.Arn}/AWSLogs/${AWS::AccountId}/*"]
            Condition:
              StringEquals:
                aws:SourceArn: !Sub arn:${AWS::Partition}:cloudtrail:${AWS::Region}:${AWS::AccountId}:trail/${AWS::StackName}
          - Sid: OnlyOverTls
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt TrailBucket.Arn, !Sub "${TrailBucket.Arn}/*"]
            Condition: {Bool: {aws:SecureTransport: "false"}}

  Trail:
    Type: AWS::CloudTrail::Trail
    Condition: MakesTrail
    DependsOn: TrailBucketPolicy
    Properties:
      TrailName: !Ref AWS::StackName
      S3BucketName: !Ref TrailBucket
      IsLogging: true
      IsMultiRegionTrail: true
      IncludeGlobalServiceEvents: true  # a multi-region trail must; the selector lets none through
      EnableLogFileValidation: true
      AdvancedEventSelectors:
        - Name: AgentCore Memory data events
          FieldSelectors:
            - {Field: eventCategory, Equals: [Data]}
            - {Field: resources.type, Equals: ["AWS::BedrockAgentCore::Memory"]}
            - Field: resources.ARN  # a selector knows no wildcard
              StartsWith: !Split [",", !Join ["", !Split ["*", !Join [",", !Ref MemoryArns]]]]
            - !If
              - LogsOnlyReads
              - {Field: eventName, Equals: [GetMemoryRecord, ListMemoryRecords, RetrieveMemoryRecords]}
              - !Ref AWS::NoValue

Outputs:
  RoleArn:
    Description: For the tenant's `role_arn`, and the main stack's TenantRoleArns
    Value: !GetAtt Role.Arn
  Trail:
    Condition: MakesTrail
    Description: For the tenant's `trails`
    Value: !Sub s3://${TrailBucket}
