vendor-own-warning:
  matches:
    - family: cloud
      warning: 'high: unfamiliarFeatures'
  misses:
    - family: cloud
      warning: 'low: Recon:EC2/PortProbeUnprotectedPort'
vendor-own-mild-warning:
  matches:
    - family: cloud
      warning: 'low: Recon:EC2/PortProbeUnprotectedPort'
  misses:
    - family: cloud
      action: Sign-in
resource-opened-to-everybody:
  matches:
    - family: cloud
      action: PutBucketAcl
      parameters: public=true
  misses:
    - family: cloud
      action: PutBucketAcl
      parameters: public=true
      outcome: failure
administration-opened-to-everybody:
  matches:
    - family: cloud
      action: AuthorizeSecurityGroupIngress
      parameters: admin_port=true public=true
  misses:
    - family: cloud
      action: AuthorizeSecurityGroupIngress
      parameters: public=true
protocol-without-a-second-factor-switched-on:
  matches:
    - family: cloud
      action: Set-CASMailbox
      parameters: legacy_protocol=on
  misses:
    - family: cloud
      action: Set-CASMailbox
resource-shared-outside:
  matches:
    - family: cloud
      action: ModifySnapshotAttribute
  misses:
    - family: cloud
      action: DescribeSnapshotAttribute
mail-hidden-by-a-rule:
  matches:
    - family: cloud
      action: New-InboxRule
      parameters: hides_mail=true
      object: ..
  misses:
    - family: cloud
      action: New-InboxRule
      parameters: hides_mail=true
      object: Newsletters
mail-flow-or-mailbox-access-changed:
  matches:
    - family: cloud
      action: Add-MailboxPermission
  misses:
    - family: cloud
      action: MailItemsAccessed
administrator-rights-granted:
  matches:
    - family: cloud
      action: AttachUserPolicy
      parameters: privileged=true
  misses:
    - family: cloud
      action: ListAttachedUserPolicies
new-credentials-for-an-account-or-application:
  matches:
    - family: cloud
      action: CreateAccessKey
  misses:
    - family: cloud
      action: ListAccessKeys
application-given-access-to-data:
  matches:
    - family: cloud
      action: Consent to application.
  misses:
    - family: cloud
      action: Update application.
second-factor-removed-or-weakened:
  matches:
    - family: cloud
      action: user.mfa.factor.reset_all
  misses:
    - family: cloud
      action: user.mfa.factor.activate
trust-in-another-identity-provider:
  matches:
    - family: cloud
      action: Set domain authentication.
  misses:
    - family: cloud
      action: Verify domain.
safeguard-of-a-cloud-service-removed:
  matches:
    - family: cloud
      action: DeleteFlowLogs
  misses:
    - family: cloud
      action: CreateFlowLogs
network-opened-in-a-cloud-service:
  matches:
    - family: cloud
      action: AuthorizeSecurityGroupIngress
  misses:
    - family: cloud
      action: DescribeSecurityGroups
secrets-read-from-a-cloud-service:
  matches:
    - family: cloud
      action: GetPasswordData
  misses:
    - family: cloud
      action: DescribeInstances
command-run-on-a-cloud-machine:
  matches:
    - family: cloud
      action: SendCommand
  misses:
    - family: cloud
      action: ListCommands
cloud-data-or-keys-destroyed:
  matches:
    - family: cloud
      action: ScheduleKeyDeletion
  misses:
    - family: cloud
      action: CancelKeyDeletion
root-account-or-impersonation-used:
  matches:
    - family: cloud
      action: ConsoleLogin
      account: root
  misses:
    - family: linux
      action: login
      account: root
cloud-service-attacked-from-a-command-line:
  matches:
    - aws iam create-access-key --user-name admin
  misses:
    - aws iam list-users
access-or-safeguards-changed-in-any-service:
  matches:
    - family: cloud
      action: workspace.api_key.created
  misses:
    - family: cloud
      action: workspace.page.created
    - family: cloud
      action: GetChangeTokenPermissions
logon-that-avoids-the-usual-checks:
  matches:
    - family: cloud
      action: Sign-in
      parameters: flow=device code
  misses:
    - family: cloud
      action: Sign-in
cluster-given-a-way-in:
  matches:
    - family: container
      action: create daemonsets
  misses:
    - family: container
      action: list daemonsets
