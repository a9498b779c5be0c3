AWSTemplateFormatVersion: "2010-09-09"
Description: What memory-lifecycle needs around the role that runs its nights. See docs/going-live.md.

Parameters:
  MemoryArns:
    Type: CommaDelimitedList
    Description: The AgentCore memories that the config names. One may end in *, for a fleet's.
    AllowedPattern: arn:[a-z-]+:bedrock-agentcore:[a-z0-9-]+:\d{12}:memory/([\w-]+\*?|\*)
  Tenants:
    Type: String
    Description: A few tenants' names, with commas between them, to which Athena's partitions are held. Empty for any.
    AllowedPattern: '([\w.-]+(,[\w.-]+)*)?'
    Default: ""
  TenantRoleArns:
    Type: CommaDelimitedList
    Description: The roles that tenants name as `role_arn`, which tenant-role.yaml makes. Empty for none.
    Default: ""
  ExecutionRoleName:
    Type: String
    Description: The name, not the ARN, of the role that runs the nights, such as MWAA's execution role.
    AllowedPattern: '[\w+=,.@-]+'
  Access:
    Type: String
    Description: Which policies that role gets. Each step includes those before it.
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
    Description: Further KMS keys, such as that trail's or a tenant's archive key. Empty for none.
    Default: ""
  AlertEmail:
    Type: String
    Description: Who is told of a failed night, and of each alarm. Empty for nobody.
    Default: ""
  FirstDate:
    Type: String
    Description: The first day that Athena looks at.
    AllowedPattern: \d{4}-\d{2}-\d{2}
    Default: "2026-01-01"
  DatabaseName:
    Type: String
    Description: The Glue database to make.
    AllowedPattern: "[a-z0-9_]+"
    Default: memory_lifecycle
  AuditLockDays:
    Type: Number
    Description: Copies the audit files to a bucket in which nobody can alter them for this many days. 0 for none.
    MinValue: 0
    MaxValue: 36500
    Default: 0

Conditions:
  LocksAudit: !Not [!Equals [!Ref AuditLockDays, 0]]
  Acts: !Not [!Equals [!Ref Access, shadow]]
  Erases: !Equals [!Ref Access, erasing]
  HasModels: !Not [!Equals [!Join ["", !Ref ModelArns], ""]]
  HasGuardrails: !Not [!Equals [!Join ["", !Ref GuardrailArns], ""]]
  HasOtherKeys: !Not [!Equals [!Join ["", !Ref OtherKeyArns], ""]]
  HasTenantRoles: !Not [!Equals [!Join ["", !Ref TenantRoleArns], ""]]
  HasOtherTrails: !Not [!Equals [!Join ["", !Ref ExistingTrailBucket], ""]]
  LogsOnlyReads: !Equals [!Ref MakeTrail, reads]
  MakesTrail: !Or [!Condition LogsOnlyReads, !Equals [!Ref MakeTrail, all]]
  HasTrail: !Or [!Condition MakesTrail, !Condition HasOtherTrails]
  HasAlertEmail: !Not [!Equals [!Ref AlertEmail, ""]]
  NamesTenants: !Not [!Equals [!Ref Tenants, ""]]

Resources:
  # The lake

  Key:
    Type: AWS::KMS::Key
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: !Sub The lake and the topic of ${AWS::StackName}
      EnableKeyRotation: true
      KeyPolicy:
        Version: "2012-10-17"
        Statement:
          - Sid: IamPoliciesDecide
            Effect: Allow
            Principal: {AWS: !Sub "arn:${AWS::Partition}:iam::${AWS::AccountId}:root"}
            Action: kms:*
            Resource: "*"
          - Sid: AlarmsPublishToTheTopic
            Effect: Allow
            Principal: {Service: cloudwatch.amazonaws.com}
            Action: [kms:Decrypt, kms:GenerateDataKey*]
            Resource: "*"
            Condition: {StringEquals: {aws:SourceAccount: !Ref AWS::AccountId}}

  Lake:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - BucketKeyEnabled: true
            ServerSideEncryptionByDefault: {SSEAlgorithm: "aws:kms", KMSMasterKeyID: !GetAtt Key.Arn}
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      VersioningConfiguration: {Status: Enabled}
      ReplicationConfiguration: !If
        - LocksAudit
        - Role: !GetAtt AuditCopier.Arn
          Rules:
            - Priority: 1
              Filter: {Prefix: lake/actions/}
              Status: Enabled
              DeleteMarkerReplication: {Status: Disabled}
              SourceSelectionCriteria: {SseKmsEncryptedObjects: {Status: Enabled}}
              Destination: {Bucket: !GetAtt LockedAudit.Arn, EncryptionConfiguration: {ReplicaKmsKeyID: !GetAtt Key.Arn}}
            - Priority: 2
              Filter: {Prefix: lake/runs/}
              Status: Enabled
              DeleteMarkerReplication: {Status: Disabled}
              SourceSelectionCriteria: {SseKmsEncryptedObjects: {Status: Enabled}}
              Destination: {Bucket: !GetAtt LockedAudit.Arn, EncryptionConfiguration: {ReplicaKmsKeyID: !GetAtt Key.Arn}}
            - Priority: 3
              Filter: {Prefix: lake/chain/}
              Status: Enabled
              DeleteMarkerReplication: {Status: Disabled}
              SourceSelectionCriteria: {SseKmsEncryptedObjects: {Status: Enabled}}
              Destination: {Bucket: !GetAtt LockedAudit.Arn, EncryptionConfiguration: {ReplicaKmsKeyID: !GetAtt Key.Arn}}
            - Priority: 4
              Filter: {Prefix: lake/receipts/}
              Status: Enabled
              DeleteMarkerReplication: {Status: Disabled}
              SourceSelectionCriteria: {SseKmsEncryptedObjects: {Status: Enabled}}
              Destination: {Bucket: !GetAtt LockedAudit.Arn, EncryptionConfiguration: {ReplicaKmsKeyID: !GetAtt Key.Arn}}
        - !Ref AWS::NoValue
      LifecycleConfiguration:
        Rules:
          # A move is charged per object and Glacier bills at least 128 KiB, so a small file would cost more there.
          - Id: LargeArchiveFilesToGlacier
            Status: Enabled
            Prefix: lake/private/archive/
            ObjectSizeGreaterThan: "262144"
            Transitions: [{StorageClass: GLACIER_IR, TransitionInDays: 30}]
          # Old versions of working copies hold the text of records that have since been deleted.
          - Id: OldPrivateVersions
            Status: Enabled
            Prefix: lake/private/
            NoncurrentVersionExpiration: {NoncurrentDays: 7}
          # What was merged or dropped to keep the lake small.
          - {Id: OldAccessVersions, Status: Enabled, Prefix: lake/access/, NoncurrentVersionExpiration: {NoncurrentDays: 7}}
          - {Id: OldScoresVersions, Status: Enabled, Prefix: lake/scores/, NoncurrentVersionExpiration: {NoncurrentDays: 7}}
          - Id: OldVersionsAndBrokenUploads
            Status: Enabled
            NoncurrentVersionExpiration: {NoncurrentDays: 90}
            ExpiredObjectDeleteMarker: true
            AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}

  LakeBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Lake
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: OnlyOverTls
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Lake.Arn, !Sub "${Lake.Arn}/*"]
            Condition: {Bool: {aws:SecureTransport: "false"}}

  # The locked audit. A lock on the lake's own bucket would keep what erasure must destroy.

  LockedAudit:
    Type: AWS::S3::Bucket
    Condition: LocksAudit
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      ObjectLockEnabled: true
      ObjectLockConfiguration:
        ObjectLockEnabled: Enabled
        Rule: {DefaultRetention: {Mode: COMPLIANCE, Days: !Ref AuditLockDays}}
      VersioningConfiguration: {Status: Enabled}
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - BucketKeyEnabled: true
            ServerSideEncryptionByDefault: {SSEAlgorithm: "aws:kms", KMSMasterKeyID: !GetAtt Key.Arn}
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}

  LockedAuditPolicy:
    Type: AWS::S3::BucketPolicy
    Condition: LocksAudit
    Properties:
      Bucket: !Ref LockedAudit
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: OnlyOverTls
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt LockedAudit.Arn, !Sub "${LockedAudit.Arn}/*"]
            Condition: {Bool: {aws:SecureTransport: "false"}}

  AuditCopier:
    Type: AWS::IAM::Role
    Condition: LocksAudit
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: s3.amazonaws.com}, Action: "sts:AssumeRole"}]

  # Apart from its role, since the lake names the role and this names the lake.
  AuditCopierPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: LocksAudit
    Properties:
      Description: Lets S3 copy the audit files to the locked bucket.
      Roles: [!Ref AuditCopier]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["s3:GetReplicationConfiguration", "s3:ListBucket"], Resource: !GetAtt Lake.Arn}
          - Effect: Allow
            Action: [s3:GetObjectVersionForReplication, s3:GetObjectVersionAcl, s3:GetObjectVersionTagging]
            Resource:
              - !Sub ${Lake.Arn}/lake/actions/*
              - !Sub ${Lake.Arn}/lake/runs/*
              - !Sub ${Lake.Arn}/lake/chain/*
              - !Sub ${Lake.Arn}/lake/receipts/*
          - {Effect: Allow, Action: ["s3:ReplicateObject", "s3:ReplicateTags"], Resource: !Sub "${LockedAudit.Arn}/*"}
          - {Effect: Allow, Action: ["kms:Decrypt", "kms:Encrypt", "kms:GenerateDataKey"], Resource: !GetAtt Key.Arn}

  # The trail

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

  # Policies

  ShadowPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Ingest, score and report. It cannot change a memory.
      Roles: [!Ref ExecutionRoleName]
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
            - HasTenantRoles
            - {Sid: ReachOtherAccounts, Effect: Allow, Action: ["sts:AssumeRole"], Resource: !Ref TenantRoleArns}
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
          - Sid: ReadTheLake
            Effect: Allow
            Action: [s3:ListBucket, s3:ListBucketVersions, s3:GetObject]
            Resource: [!GetAtt Lake.Arn, !Sub "${Lake.Arn}/lake/*", !Sub "${Lake.Arn}/usage-logs/*"]
          - Sid: WriteTheLake
            Effect: Allow
            Action: [s3:PutObject, s3:AbortMultipartUpload]
            Resource: !Sub ${Lake.Arn}/lake/*
          - Sid: DropWhatIsNoLongerNeeded
            Effect: Allow
            Action: [s3:DeleteObject]
            Resource:
              - !Sub ${Lake.Arn}/lake/access/*
              - !Sub ${Lake.Arn}/lake/scores/*
              - !Sub ${Lake.Arn}/lake/private/intents/*
              - !Sub ${Lake.Arn}/lake/private/totals/*
              - !Sub ${Lake.Arn}/lake/private/queries/*
              - !Sub ${Lake.Arn}/lake/private/work/*
              - !Sub ${Lake.Arn}/lake/private/outbox/*
          - Sid: DestroyOldVersionsOfText
            Effect: Allow
            Action: [s3:DeleteObjectVersion]
            Resource:
              - !Sub ${Lake.Arn}/lake/private/queries/*
              - !Sub ${Lake.Arn}/lake/private/work/*
              - !Sub ${Lake.Arn}/lake/private/outbox/*
          - Sid: UseTheKey
            Effect: Allow
            Action: [kms:Decrypt, kms:GenerateDataKey]
            Resource: !GetAtt Key.Arn
          - !If
            - HasOtherKeys
            - Sid: UseOtherKeys
              Effect: Allow
              Action: [kms:Decrypt, kms:GenerateDataKey]
              Resource: !Ref OtherKeyArns
            - !Ref AWS::NoValue
          - Sid: SendMetrics
            Effect: Allow
            Action: [cloudwatch:PutMetricData]
            Resource: "*"
            Condition: {StringEquals: {cloudwatch:namespace: !Ref AWS::StackName}}
          - Sid: SendAlerts
            Effect: Allow
            Action: [sns:Publish, sqs:SendMessage]
            Resource: [!Ref Topic, !GetAtt DeadLetters.Arn]

  ActingPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: With the shadow policy, modes soft and live, restore, forget and correct.
      Roles: !If [Acts, [!Ref ExecutionRoleName], !Ref AWS::NoValue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: ChangeRecords
            Effect: Allow
            Action:
              - bedrock-agentcore:BatchCreateMemoryRecords
              - bedrock-agentcore:BatchDeleteMemoryRecords
            Resource: !Ref MemoryArns
          - Sid: ThawAndDestroyArchiveCopies
            Effect: Allow
            Action: [s3:RestoreObject, s3:DeleteObject, s3:DeleteObjectVersion]
            Resource: !Sub ${Lake.Arn}/lake/private/archive/*

  ErasingPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: With the shadow policy, export, erasure and the nights that follow one up.
      Roles: !If [Erases, [!Ref ExecutionRoleName], !Ref AWS::NoValue]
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
          - Sid: DestroyPrivateCopies
            Effect: Allow
            Action: [s3:DeleteObject, s3:DeleteObjectVersion]
            Resource: !Sub ${Lake.Arn}/lake/private/*
          - Sid: ThawAFileThatIsPartlyHeld
            Effect: Allow
            Action: [s3:RestoreObject]
            Resource: !Sub ${Lake.Arn}/lake/private/archive/*

  AgentPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: For agents, to write usage logs and queries. It reads nothing.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:PutObject]
            Resource: [!Sub "${Lake.Arn}/usage-logs/*", !Sub "${Lake.Arn}/lake/private/queries/*"]
          - {Effect: Allow, Action: ["kms:GenerateDataKey"], Resource: !GetAtt Key.Arn}

  AuditorPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: For Athena's users, to read the four tables, the audit chain and receipts, and nothing under private/.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:ListBucket]
            Resource: !GetAtt Lake.Arn
            Condition:
              StringLike:
                s3:prefix: [lake/access/*, lake/scores/*, lake/actions/*, lake/runs/*, lake/chain/*, lake/receipts/*]
          - Effect: Allow
            Action: [s3:GetBucketLocation, s3:GetObject]
            Resource:
              - !GetAtt Lake.Arn
              - !Sub ${Lake.Arn}/lake/access/*
              - !Sub ${Lake.Arn}/lake/scores/*
              - !Sub ${Lake.Arn}/lake/actions/*
              - !Sub ${Lake.Arn}/lake/runs/*
              - !Sub ${Lake.Arn}/lake/chain/*
              - !Sub ${Lake.Arn}/lake/receipts/*
          - Effect: Allow
            Action: [glue:GetDatabase, glue:GetDatabases, glue:GetTable, glue:GetTables, glue:GetPartitions]
            Resource:
              - !Sub arn:${AWS::Partition}:glue:${AWS::Region}:${AWS::AccountId}:catalog
              - !Sub arn:${AWS::Partition}:glue:${AWS::Region}:${AWS::AccountId}:database/${Database}
              - !Sub arn:${AWS::Partition}:glue:${AWS::Region}:${AWS::AccountId}:table/${Database}/*
          - {Effect: Allow, Action: ["kms:Decrypt"], Resource: !GetAtt Key.Arn}

  ReviewerPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: For people who may see text, to open the exports and texts that jobs leave in the outbox.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:ListBucket]
            Resource: !GetAtt Lake.Arn
            Condition:
              StringLike:
                s3:prefix: [lake/private/outbox/*]
          - Effect: Allow
            Action: [s3:GetObject]
            Resource: # not the keys of corrections
              - !Sub ${Lake.Arn}/lake/private/outbox/*.txt
              - !Sub ${Lake.Arn}/lake/private/outbox/*.html
              - !Sub ${Lake.Arn}/lake/private/outbox/*.json
          - {Effect: Allow, Action: ["kms:Decrypt"], Resource: !GetAtt Key.Arn}

  # Alerts

  Topic:
    Type: AWS::SNS::Topic
    Properties:
      KmsMasterKeyId: !Ref Key

  Subscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlertEmail
    Properties: {TopicArn: !Ref Topic, Protocol: email, Endpoint: !Ref AlertEmail}

  DeadLetters:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  SlowScoringAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Scoring a tenant took over 10 minutes. The dashboard shows which.
      Namespace: !Ref AWS::StackName
      MetricName: ScoringDuration
      Statistic: Maximum
      Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 600
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Topic]

  FailedBatchesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A batch had failed records. The actions table lists them, and the queue those that stayed so.
      Namespace: !Ref AWS::StackName
      MetricName: FailedBatches
      Statistic: Sum
      Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Topic]

  NothingPrunedAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasTrail
    Properties:
      AlarmDescription: No tenant outside shadow mode has pruned a record for a week. Look at coverage and shielding.
      Namespace: !Ref AWS::StackName
      MetricName: PruningCount
      Statistic: Sum
      Period: 86400
      EvaluationPeriods: 7
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Topic]

  NoRunAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: No night has reported for 30 hours. Is the schedule paused or stuck, or the config invalid?
      Namespace: !Ref AWS::StackName
      MetricName: Failed
      Statistic: SampleCount
      Period: 3600
      EvaluationPeriods: 30
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching
      AlarmActions: [!Ref Topic]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardBody: !Sub |
          {"start": "-P14D", "widgets": [
            {"type": "alarm", "width": 24, "height": 2, "properties": {"title": "Alarms", "alarms": [
              "${NoRunAlarm.Arn}", "${FailedBatchesAlarm.Arn}", "${SlowScoringAlarm.Arn}"]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {
              "title": "Failed nights", "region": "${AWS::Region}", "metrics": [[{"id": "tenants", "expression":
              "SEARCH('{\"${AWS::StackName}\",Tenant} MetricName=\"Failed\"', 'Maximum', 86400)"}]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {
              "title": "Records", "region": "${AWS::Region}", "metrics": [[{"id": "tenants", "expression":
              "SEARCH('{\"${AWS::StackName}\",Tenant} MetricName=\"Records\"', 'Average', 86400)"}]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {
              "title": "Coverage, in percent", "region": "${AWS::Region}", "metrics": [[{"id": "tenants", "expression":
              "SEARCH('{\"${AWS::StackName}\",Tenant} MetricName=\"Coverage\"', 'Minimum', 86400)"}]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {
              "title": "Expired", "region": "${AWS::Region}", "metrics": [[{"id": "tenants", "expression":
              "SEARCH('{\"${AWS::StackName}\",Tenant} MetricName=\"ExpiryCount\"', 'Sum', 86400)"}]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {
              "title": "Pruned", "region": "${AWS::Region}", "metrics": [[{"id": "tenants", "expression":
              "SEARCH('{\"${AWS::StackName}\",Tenant} MetricName=\"PruningCount\"', 'Sum', 86400)"}]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {
              "title": "Consolidated", "region": "${AWS::Region}", "metrics": [[{"id": "tenants", "expression":
              "SEARCH('{\"${AWS::StackName}\",Tenant} MetricName=\"ConsolidationCount\"', 'Sum', 86400)"}]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {
              "title": "Overdue records", "region": "${AWS::Region}", "metrics": [[{"id": "tenants", "expression":
              "SEARCH('{\"${AWS::StackName}\",Tenant} MetricName=\"OverdueRecords\"', 'Maximum', 86400)"}]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {
              "title": "Failed batches", "region": "${AWS::Region}", "metrics": [[{"id": "tenants", "expression":
              "SEARCH('{\"${AWS::StackName}\",Tenant} MetricName=\"FailedBatches\"', 'Sum', 86400)"}]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {
              "title": "Scoring, in seconds", "region": "${AWS::Region}", "metrics": [[{"id": "tenants", "expression":
              "SEARCH('{\"${AWS::StackName}\",Tenant} MetricName=\"ScoringDuration\"', 'Maximum', 86400)"}]]}}
          ]}

  # Athena

  Database:
    Type: AWS::Glue::Database
    Properties:
      CatalogId: !Ref AWS::AccountId
      DatabaseInput: {Name: !Ref DatabaseName}

  AccessTable:
    Type: AWS::Glue::Table
    Properties:
      CatalogId: !Ref AWS::AccountId
      DatabaseName: !Ref Database
      TableInput:
        Name: access
        TableType: EXTERNAL_TABLE
        PartitionKeys: [{Name: date, Type: string}]
        Parameters:
          classification: parquet
          projection.enabled: "true"
          projection.date.type: date
          projection.date.format: yyyy-MM-dd
          projection.date.range: !Sub ${FirstDate},NOW
        StorageDescriptor:
          Location: !Sub s3://${Lake}/lake/access/
          InputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat
          OutputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat
          SerdeInfo: {SerializationLibrary: org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe}
          Columns:
            - {Name: event_id, Type: string}
            - {Name: at, Type: timestamp}
            - {Name: memory_id, Type: string}
            - {Name: operation, Type: string}
            - {Name: evidence, Type: string}
            - {Name: request_id, Type: string}
            - {Name: record_id, Type: string}
            - {Name: record_key, Type: bigint}
            - {Name: scope, Type: string}
            - {Name: scope_length, Type: bigint}
            - {Name: strategy_id, Type: string}
            - {Name: principal, Type: string}
            - {Name: caller, Type: string}
            - {Name: rank, Type: bigint}
            - {Name: score, Type: double}
            - {Name: narrowed, Type: boolean}

  ScoresTable:
    Type: AWS::Glue::Table
    Properties:
      CatalogId: !Ref AWS::AccountId
      DatabaseName: !Ref Database
      TableInput:
        Name: scores
        TableType: EXTERNAL_TABLE
        PartitionKeys: [{Name: tenant, Type: string}, {Name: date, Type: string}, {Name: source, Type: string}]
        Parameters:
          classification: parquet
          projection.enabled: "true"
          projection.tenant.type: !If [NamesTenants, enum, injected]
          projection.tenant.values: !If [NamesTenants, !Ref Tenants, !Ref AWS::NoValue]
          projection.date.type: date
          projection.date.format: yyyy-MM-dd
          projection.date.range: !Sub ${FirstDate},NOW
          projection.source.type: enum
          projection.source.values: live,replay
          storage.location.template: !Sub s3://${Lake}/lake/scores/tenant=${!tenant}/date=${!date}/source=${!source}/
        StorageDescriptor:
          Location: !Sub s3://${Lake}/lake/scores/
          InputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat
          OutputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat
          SerdeInfo: {SerializationLibrary: org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe}
          Columns:
            - {Name: record_id, Type: string}
            - {Name: kind, Type: string}
            - {Name: score, Type: double}
            - {Name: access_count, Type: bigint}
            - {Name: last_accessed_at, Type: timestamp}
            - {Name: decision, Type: string}
            - {Name: reason, Type: string}
            - {Name: origin, Type: timestamp}
            - {Name: recent_accesses, Type: bigint}
            - {Name: confidence, Type: double}
            - {Name: flagged, Type: boolean}
            - {Name: density, Type: double}
            - {Name: redundancy, Type: double}
            - {Name: labels, Type: string}
            - {Name: disposal, Type: string}
            - {Name: size, Type: bigint}
            - {Name: content_hash, Type: string}
            - {Name: as_of, Type: timestamp}
            - {Name: reconstructed, Type: boolean}
            - {Name: run_id, Type: string}
            - {Name: policy_version, Type: string}
            - {Name: specificity, Type: double}
            - {Name: junk, Type: boolean}
            - {Name: reads, Type: bigint}
            - {Name: uses, Type: bigint}
            - {Name: last_read_at, Type: timestamp}
            - {Name: activation, Type: double}
            - {Name: missed_days, Type: bigint}
            - {Name: would_prune, Type: string}
            - {Name: packable, Type: boolean}

  ActionsTable:
    Type: AWS::Glue::Table
    Properties:
      CatalogId: !Ref AWS::AccountId
      DatabaseName: !Ref Database
      TableInput:
        Name: actions
        TableType: EXTERNAL_TABLE
        PartitionKeys: [{Name: tenant, Type: string}, {Name: date, Type: string}]
        Parameters:
          classification: parquet
          projection.enabled: "true"
          projection.tenant.type: !If [NamesTenants, enum, injected]
          projection.tenant.values: !If [NamesTenants, !Ref Tenants, !Ref AWS::NoValue]
          projection.date.type: date
          projection.date.format: yyyy-MM-dd
          projection.date.range: !Sub ${FirstDate},NOW
          storage.location.template: !Sub s3://${Lake}/lake/actions/tenant=${!tenant}/date=${!date}/
        StorageDescriptor:
          Location: !Sub s3://${Lake}/lake/actions/
          InputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat
          OutputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat
          SerdeInfo: {SerializationLibrary: org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe}
          Columns:
            - {Name: record_id, Type: string}
            - {Name: action, Type: string}
            - {Name: status, Type: string}
            - {Name: reason, Type: string}
            - {Name: run_id, Type: string}
            - {Name: policy_version, Type: string}
            - {Name: content_hash, Type: string}
            - {Name: operator, Type: string}
            - {Name: at, Type: timestamp}
            - {Name: consolidated_from, Type: array<string>}
            - {Name: consolidated_into, Type: string}
            - {Name: subject, Type: string}
            - {Name: detail, Type: string}

  RunsTable:
    Type: AWS::Glue::Table
    Properties:
      CatalogId: !Ref AWS::AccountId
      DatabaseName: !Ref Database
      TableInput:
        Name: runs
        TableType: EXTERNAL_TABLE
        PartitionKeys: [{Name: tenant, Type: string}, {Name: date, Type: string}, {Name: source, Type: string}]
        Parameters:
          classification: parquet
          projection.enabled: "true"
          projection.tenant.type: !If [NamesTenants, enum, injected]
          projection.tenant.values: !If [NamesTenants, !Ref Tenants, !Ref AWS::NoValue]
          projection.date.type: date
          projection.date.format: yyyy-MM-dd
          projection.date.range: !Sub ${FirstDate},NOW
          projection.source.type: enum
          projection.source.values: live,replay
          storage.location.template: !Sub s3://${Lake}/lake/runs/tenant=${!tenant}/date=${!date}/source=${!source}/
        StorageDescriptor:
          Location: !Sub s3://${Lake}/lake/runs/
          InputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat
          OutputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat
          SerdeInfo: {SerializationLibrary: org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe}
          Columns:
            - {Name: run_id, Type: string}
            - {Name: outcome, Type: string}
            - {Name: mode, Type: string}
            - {Name: scorer, Type: string}
            - {Name: policy_version, Type: string}
            - {Name: started_at, Type: timestamp}
            - {Name: finished_at, Type: timestamp}
            - {Name: failed_steps, Type: array<string>}
            - {Name: problems, Type: array<string>}
            - {Name: notes, Type: array<string>}
            - {Name: reconstructed, Type: boolean}
            - {Name: records_before, Type: bigint}
            - {Name: records_after, Type: bigint}
            - {Name: expired, Type: bigint}
            - {Name: pruned, Type: bigint}
            - {Name: consolidated, Type: bigint}
            - {Name: created, Type: bigint}
            - {Name: failed_records, Type: bigint}
            - {Name: failed_batches, Type: bigint}
            - {Name: overdue, Type: bigint}
            - {Name: waiting, Type: bigint}
            - {Name: pending_reviews, Type: bigint}
            - {Name: coverage, Type: double}
            - {Name: blind_share, Type: double}
            - {Name: threshold, Type: double}
            - {Name: consolidate_below, Type: double}
            - {Name: calls, Type: bigint}
            - {Name: throttles, Type: bigint}
            - {Name: model_calls, Type: bigint}
            - {Name: input_tokens, Type: bigint}
            - {Name: output_tokens, Type: bigint}
            - {Name: embedding_tokens, Type: bigint}
            - {Name: opening, Type: bigint}
            - {Name: added, Type: bigint}
            - {Name: removed, Type: bigint}
            - {Name: vanished, Type: bigint}
            - {Name: closing, Type: bigint}
            - {Name: histogram, Type: array<bigint>}
            - {Name: decisions, Type: "map<string,bigint>"}
            - {Name: accepted, Type: "map<string,bigint>"}
            - {Name: refused, Type: "map<string,bigint>"}
            - {Name: shielding, Type: "map<string,bigint>"}
            - {Name: seconds, Type: "map<string,double>"}
            - {Name: holdout, Type: "map<string,bigint>"}
            - {Name: probes, Type: "map<string,bigint>"}
            - {Name: restored, Type: bigint}
            - {Name: archived, Type: bigint}
            - {Name: deleted, Type: bigint}
            - {Name: shortfall, Type: "map<string,bigint>"}
            - {Name: packed, Type: bigint}
            - {Name: unpacked, Type: bigint}
            - {Name: packs, Type: bigint}
            - {Name: in_packs, Type: bigint}
            - {Name: to_pack, Type: bigint}
            - {Name: to_save, Type: bigint}
            - {Name: lost_from_packs, Type: bigint}
            - {Name: pack_check, Type: "map<string,double>"}
            - {Name: codes, Type: "map<string,string>"}

  # The same files without partitions: an injected one must be named, and these queries are about every tenant.

  AllScoresTable:
    Type: AWS::Glue::Table
    Properties:
      CatalogId: !Ref AWS::AccountId
      DatabaseName: !Ref Database
      TableInput:
        Name: all_scores
        TableType: EXTERNAL_TABLE
        Parameters: {classification: parquet}
        StorageDescriptor:
          Location: !Sub s3://${Lake}/lake/scores/
          InputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat
          OutputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat
          SerdeInfo: {SerializationLibrary: org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe}
          Columns:
            - {Name: record_id, Type: string}
            - {Name: kind, Type: string}
            - {Name: score, Type: double}
            - {Name: access_count, Type: bigint}
            - {Name: last_accessed_at, Type: timestamp}
            - {Name: decision, Type: string}
            - {Name: reason, Type: string}
            - {Name: origin, Type: timestamp}
            - {Name: recent_accesses, Type: bigint}
            - {Name: confidence, Type: double}
            - {Name: flagged, Type: boolean}
            - {Name: density, Type: double}
            - {Name: redundancy, Type: double}
            - {Name: labels, Type: string}
            - {Name: disposal, Type: string}
            - {Name: size, Type: bigint}
            - {Name: content_hash, Type: string}
            - {Name: as_of, Type: timestamp}
            - {Name: reconstructed, Type: boolean}
            - {Name: run_id, Type: string}
            - {Name: policy_version, Type: string}
            - {Name: specificity, Type: double}
            - {Name: junk, Type: boolean}
            - {Name: reads, Type: bigint}
            - {Name: uses, Type: bigint}
            - {Name: last_read_at, Type: timestamp}
            - {Name: activation, Type: double}
            - {Name: missed_days, Type: bigint}
            - {Name: would_prune, Type: string}
            - {Name: packable, Type: boolean}

  AllActionsTable:
    Type: AWS::Glue::Table
    Properties:
      CatalogId: !Ref AWS::AccountId
      DatabaseName: !Ref Database
      TableInput:
        Name: all_actions
        TableType: EXTERNAL_TABLE
        Parameters: {classification: parquet}
        StorageDescriptor:
          Location: !Sub s3://${Lake}/lake/actions/
          InputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat
          OutputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat
          SerdeInfo: {SerializationLibrary: org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe}
          Columns:
            - {Name: record_id, Type: string}
            - {Name: action, Type: string}
            - {Name: status, Type: string}
            - {Name: reason, Type: string}
            - {Name: run_id, Type: string}
            - {Name: policy_version, Type: string}
            - {Name: content_hash, Type: string}
            - {Name: operator, Type: string}
            - {Name: at, Type: timestamp}
            - {Name: consolidated_from, Type: array<string>}
            - {Name: consolidated_into, Type: string}
            - {Name: subject, Type: string}
            - {Name: detail, Type: string}

  AllRunsTable:
    Type: AWS::Glue::Table
    Properties:
      CatalogId: !Ref AWS::AccountId
      DatabaseName: !Ref Database
      TableInput:
        Name: all_runs
        TableType: EXTERNAL_TABLE
        Parameters: {classification: parquet}
        StorageDescriptor:
          Location: !Sub s3://${Lake}/lake/runs/
          InputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat
          OutputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat
          SerdeInfo: {SerializationLibrary: org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe}
          Columns:
            - {Name: run_id, Type: string}
            - {Name: outcome, Type: string}
            - {Name: mode, Type: string}
            - {Name: scorer, Type: string}
            - {Name: policy_version, Type: string}
            - {Name: started_at, Type: timestamp}
            - {Name: finished_at, Type: timestamp}
            - {Name: failed_steps, Type: array<string>}
            - {Name: problems, Type: array<string>}
            - {Name: notes, Type: array<string>}
            - {Name: reconstructed, Type: boolean}
            - {Name: records_before, Type: bigint}
            - {Name: records_after, Type: bigint}
            - {Name: expired, Type: bigint}
            - {Name: pruned, Type: bigint}
            - {Name: consolidated, Type: bigint}
            - {Name: created, Type: bigint}
            - {Name: failed_records, Type: bigint}
            - {Name: failed_batches, Type: bigint}
            - {Name: overdue, Type: bigint}
            - {Name: waiting, Type: bigint}
            - {Name: pending_reviews, Type: bigint}
            - {Name: coverage, Type: double}
            - {Name: blind_share, Type: double}
            - {Name: threshold, Type: double}
            - {Name: consolidate_below, Type: double}
            - {Name: calls, Type: bigint}
            - {Name: throttles, Type: bigint}
            - {Name: model_calls, Type: bigint}
            - {Name: input_tokens, Type: bigint}
            - {Name: output_tokens, Type: bigint}
            - {Name: embedding_tokens, Type: bigint}
            - {Name: opening, Type: bigint}
            - {Name: added, Type: bigint}
            - {Name: removed, Type: bigint}
            - {Name: vanished, Type: bigint}
            - {Name: closing, Type: bigint}
            - {Name: histogram, Type: array<bigint>}
            - {Name: decisions, Type: "map<string,bigint>"}
            - {Name: accepted, Type: "map<string,bigint>"}
            - {Name: refused, Type: "map<string,bigint>"}
            - {Name: shielding, Type: "map<string,bigint>"}
            - {Name: seconds, Type: "map<string,double>"}
            - {Name: holdout, Type: "map<string,bigint>"}
            - {Name: probes, Type: "map<string,bigint>"}
            - {Name: restored, Type: bigint}
            - {Name: archived, Type: bigint}
            - {Name: deleted, Type: bigint}
            - {Name: shortfall, Type: "map<string,bigint>"}
            - {Name: packed, Type: bigint}
            - {Name: unpacked, Type: bigint}
            - {Name: packs, Type: bigint}
            - {Name: in_packs, Type: bigint}
            - {Name: to_pack, Type: bigint}
            - {Name: to_save, Type: bigint}
            - {Name: lost_from_packs, Type: bigint}
            - {Name: pack_check, Type: "map<string,double>"}
            - {Name: codes, Type: "map<string,string>"}

Outputs:
  Lake:
    Description: For `lake` in the config
    Value: !Sub s3://${Lake}/lake
  Trail:
    Condition: MakesTrail
    Description: For `trails`
    Value: !Sub s3://${TrailBucket}
  UsageLogs:
    Description: For `usage_logs`, and for the agents
    Value: !Sub s3://${Lake}/usage-logs
  MetricsNamespace:
    Description: For `alerts.metrics_namespace`
    Value: !Ref AWS::StackName
  TopicArn:
    Description: For `alerts.topic_arn`
    Value: !Ref Topic
  QueueUrl:
    Description: For `alerts.queue_url`
    Value: !Ref DeadLetters
  LockedAudit: {Condition: LocksAudit, Value: !Ref LockedAudit}
  ShadowPolicy: {Value: !Ref ShadowPolicy}
  ActingPolicy: {Value: !Ref ActingPolicy}
  ErasingPolicy: {Value: !Ref ErasingPolicy}
  AgentPolicy: {Value: !Ref AgentPolicy}
  AuditorPolicy: {Value: !Ref AuditorPolicy}
  ReviewerPolicy: {Value: !Ref ReviewerPolicy}
