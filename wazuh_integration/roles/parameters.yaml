# The parameters of a request that decide whether it is dangerous, under the same names for every vendor.
#
# `name` is searched for in a parameter's dotted path, in lower case and without other punctuation. `value` must match
# its whole value. `action` must, and `unless` must not, be found in the words of the operation, such as "attach user
# policy". `gives` is the line for `Event.parameters`, in which {} stands for the value.

# ---- Open to everybody ----
- {gives: public=true, name: '(cidr(ip|ipv6)?|sourceranges|sourceaddressprefix(es)?|authorizednetworks\.value)$',
   value: '[\da-f.:]+/0|0\.0\.0\.0/[1-8]|\*|internet|any', action: 'ingress|firewall|security ?(group )?rules|network ?security|instances'}
- {gives: public=true, name: '(^|\.)(publiclyaccessible|allowblobpublicaccess|ispublic|allowanonymous\w*)$',
   value: &on 'true|1|on|yes|enabled?'}
- {gives: public=true, name: '(add\.items\.group|add\.group|valuestoadd(\.\w+)?)$', value: all}
- {gives: public=true, name: '(members?|principal(\.aws)?|grantee\.uri|entity|subjects\.name|granteeemail)$',
   value: '\*|(.*/)?(all|(all)?authenticated)users|system:(anonymous|unauthenticated)|__public_principal__@.*'}
- {gives: public=true, name: '(visibility|acl|publicaccess|sharinglinkscope|linkscope|whocanjoin|whocanview\w*)$',
   value: 'public(-read(-write)?|_on_the_web)?|people_with_link|any(one|body)\w*|anonymous\w*|blob|container',
   action: 'change|put|set|update|write|creat|shar|repo access'}
# Remote administration, file sharing, databases and DICOM, or every port.
- {gives: admin_port=true, name: '(fromport|destinationportranges?|alloweds?\.ports)$',
   value: '2[23]|104|135|445|1433|1521|2375|3306|3389|5432|5900|598[56]|6379|9200|11112|27017|-1|0|[01]-65535|\*',
   action: 'ingress|firewall|security ?(group )?rules|network ?security'}

# ---- Mail ----
- {gives: 'forward_to={}', value: &anything '.+',
   name: '(forward(ing)?(smtp|destination)?(address|email)|forward(asattachment)?to|redirect(message)?to|blindcopyto|ruleactions\.recipients)$'}
- {gives: hides_mail=true, name: '(deletemessage|markasread)$', value: *on}
- {gives: hides_mail=true, name: 'movetofolder$', value: '.*(rss|archive|conversation history|junk|deleted|notes).*'}
- {gives: legacy_protocol=on, name: '(imapenabled|popenabled|allowbasicauth\w*)$', value: *on}
- {gives: legacy_protocol=on, name: 'smtpclientauthenticationdisabled$', value: &off 'false|0|off|no|none|disabled?|suspended|inactive|\[\]'}
- {gives: flow=device code, name: 'authenticationprotocol$', value: devicecode}

# ---- Logs and safeguards. What is off in a new resource was never on. ----
- {gives: audit=off, name: '(audit(log)?|logging|flowlogs?|ingestion|logconfig|logs|managementevents|logfilevalidation)\.?(enabled?|status)?$',
   value: *off, unless: &new 'create|\brun\b|restore|insert|\bnew\b'}
- {gives: audit=off, name: 'auditbypass(enabled)?$', value: *on}
- {gives: audit=off, name: 'auditlogagelimit$', value: '0+|([0-6]\.)?\d\d:\d\d:\d\d'}
- {gives: audit=off, name: 'exemptedmember$', value: *anything}
- {gives: mfa=off, name: '(strongauthentication(requirement)?|mfa|2fa|2sv|twofactor|multifactor|twostep)(auth\w*?)?\.?(enabled|required|enforced|state|status)?$',
   value: *off, unless: *new}
- {gives: mfa=off, name: 'status$', value: bypass}
- {gives: mfa=unused, name: 'mfaused$', value: *off}
- {gives: protection=off, value: *off, unless: *new,
   name: 'protection|enforce(?!d?at)|sandbox|softdelete|(block|restrict)public|versioning\w*\.status|malware|phish|safelinks|httpstrafficonly|realtime'}
- {gives: protection=off, name: '(^|\.)(enabled?|state)$', value: *off, unless: *new,
   action: 'detector|(conditional access|dlp|malware|phish|spam|safe|retention|alert)\b.*\b(polic|rule)'}

# ---- Rights ----
- {gives: 'policy={}', name: 'policy(arn|name)$', value: *anything, action: 'attach|\bput\b'}
- {gives: 'role={}', value: *anything, action: &granting 'add|assign|grant|creat|new|set|update|patch|write|change',
   name: '(^|\.)(roles?|role\.displayname|roleref\.name|roledefinition(name|id)|accessrights|privilegegranted|(new)?permission)$'}
- {gives: 'role={}', name: 'rolename$', value: *anything, action: '\bassign'}
- {gives: privileged=true, name: '(statement\.action|rules\.(verbs|resources))$', value: '\*(:\*)?|iam:\*|escalate|impersonate|nodes/proxy'}
- {gives: privileged=true, name: '\.(privileged|host(network|pid|ipc))$', value: *on}
- {gives: privileged=true, name: 'capabilities\.add$', value: 'all|sys_(admin|module|ptrace)|net_admin|dac_read_search'}
- {gives: privileged=true, name: 'hostpath\.path$', value: '/|/(etc|proc|root|run|var/run|var/lib/(kubelet|docker))(/.*)?'}

# ---- Sharing ----
- {gives: 'shared_with={}', value: *anything,
   name: '(add\.items\.userid|add\.userid|valuestoadd(\.\w+)?|principal\.aws|trustee|grantsendonbehalfto|targetuserorgroupname|granteeemail)$'}
- {gives: 'shared_with={}', name: '(^|\.)(user|targetuser)$', value: *anything, action: 'permission|user access'}
- {gives: 'shared_with={}', name: 'bindingdeltas\.member$', value: 'user:.+'}
- {gives: shared_outside=true, name: '(targetuserorgrouptype|visibility(change)?)$', value: 'guest|external|shared_externally',
   action: 'change|shar|add|invit|link'}
