# Records of patients on their way out: dumps of databases, archives of record folders, and copies, images and mail that
# go to the outside. Backups and referrals do the same, so these findings are told once and can be answered for good.
---
title: Database dumped
id: database-dumped
level: high
finding: records_leaving
says: dumped a database
next_step: Find out who ran it and where the data went. If unapproved, tell the privacy officer today.
tags: [attack.collection, attack.t1005, attack.t1213]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(mysqldump|mariadb-dump|mysqlpump|mydumper|pg_dump|pg_dumpall|mongodump|mongoexport|expdp|elasticdump|db2move)%end%'
      - '%start%exp \S+/\S+%then% (file|full|owner|tables)='
      - '\b(sqlite3?%then% \.(dump|backup)|redis-cli%then% --rdb|sqlpackage%then%:export|export-dba\w+)\b'
      - '\butil\.dump(instance|schemas|tables)\b'
  filter_command:
    Command|re|expand:
      - ' --(version|help|schema-only|no-data)\b'
      - '%only_looks%'
      - '^(\S*/)?(apt|apt-get|yum|dnf|rpm|dpkg|ls|chmod|chown|stat|pgrep|pkill|killall) [^;|&]*$'
  condition: command and not filter_command
---
title: Table written to a file
id: table-written-to-a-file
level: high
finding: records_leaving
says: wrote a database's table to a file
next_step: Find out who ran it and where the data went. If unapproved, tell the privacy officer today.
tags: [attack.collection, attack.t1005, attack.t1213]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '%start%bcp\b.* (out|queryout) \S+'
      - '\bselect\b.*\binto (outfile|dumpfile)\b'
      - '\b(copy\b[^;]*\bto (stdout|program|/\S+|\w:/\S+)%end%[^;]*\b(csv|delimiter|header)|db2 export to)\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  sql_client:
    Command|re|expand: '\b%sql_client%\b'
  command_2:
    Command|re|expand:
      - '\b(select (top \d+ )?(\w+\.)?\* from|select\b.*\bfrom \S*%records%)\b'
      - ' -c table \S+'
      - '(/copy|copy) \S+ to\b'
      - '\.find\(\)'
  command_3:
    Command|re:
      - '[^2]> ?[^& ]'
      - ' -o \S+'
      - ' --(output|result-file|tee)\b'
      - '\b(out-file|export-csv|set-content|spool|copy \S+ to)\b'
      - '(\.(output|once)|\| ?(tee|gzip|zip|curl|nc|ssh))\b'
  filter_from_sys:
    Command|re:
      - '\bfrom (sys\.|pg_|information_schema|performance_schema|msdb\.|master\.|v\$|dba_)\w*'
      - '\bselect count\(\S+ from\b'
  condition:
    - command and not filter_only_looks
    - sql_client and command_2 and command_3 and not filter_from_sys and not filter_only_looks
---
title: Whole table of records read
id: whole-table-of-records-read
level: medium
says: read a whole table of records
next_step: Find out who ran it and where the data went. If unapproved, tell the privacy officer today.
tags: [attack.collection, attack.t1213]
logsource: {product: wazuh-triage}
detection:
  sql_client:
    Command|re|expand: '\b%sql_client%\b'
  select_from:
    Command|re|expand: '\bselect \* from \S*%records%\b'
  condition: sql_client and select_from
---
title: Database backed up to an odd place
id: database-backed-up-to-an-odd-place
level: high
finding: records_leaving
says: backed a database up to a temporary or public folder
next_step: Find out who ran it and where the data went. If unapproved, tell the privacy officer today.
tags: [attack.collection, attack.t1074]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand: '\b(backup database\b[^;]*\bto disk ?= ?n?\S*%user_folder%|backup-sqldatabase%then%%user_folder%)'
  condition: selection
---
title: Folder of records archived
id: folder-of-records-archived
level: high
finding: records_leaving
says: packed a folder of records into an archive
next_step: Find out who ran it and where the data went. If unapproved, tell the privacy officer today.
tags: [attack.collection, attack.t1560.001]
logsource: {product: wazuh-triage}
detection:
  tar_create:
    Command|re|expand: '\b(tar( -?[a-z]*c[a-z]*| --create)|%start%zip|(7z[ar]?|rar|winrar) [am]|compress-archive|createfromdirectory)%then%([/_ -]%records%([/ _]|$)|\.(dcm|hl7|mdf|ibd)\b|/var/lib/(mysql|postgresql|pgsql|mongodb))'
  filter_var_log:
    Command|re|expand: '/(var/log|etc|logs?)/[^ ]*$|%only_looks%'
  condition: tar_create and not filter_var_log
---
title: Archive locked with a password
id: archive-locked-with-a-password
level: medium
says: packed files into an archive with a password
next_step: Find out who ran it and where the data went. If unapproved, tell the privacy officer today.
tags: [attack.collection, attack.t1560.001]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\b((rar|7z[ar]?|winrar) [am]%then% -h?p\S*|%archiver%%then%(%drop_folder%|/tmp/\.\w+))'
      - '%start%zip%then% (--password|-e|-p \S+)'
      - '\b(dir|get-childitem|gci|find|forfiles)%then%\*\.(docx?|xlsx?|pdf|dcm)\b.*\b(compress-archive|copy-item|copy|cp|zip|tar)\b'
  condition: selection
---
title: Images sent outside
id: images-sent-outside
level: high
finding: records_leaving
says: sent medical images to an outside address
next_step: Check whether the destination is approved. If not, block it and tell the privacy officer today.
tags: [attack.exfiltration, attack.t1048]
logsource: {product: wazuh-triage}
detection:
  storescu_tls:
    Command|re|expand:
      - '%start%(storescu(-tls)?|dcmsend|movescu|dcmsnd|stowrs|gdcmscu|dicom-storescu|send_image|dcmqr)%end%'
      - '\bpynetdicom storescu\b'
  outside:
    Outside|re: '.'
  condition: storescu_tls and outside
---
# For scp and rsync the remote side must come last, since the other order is a download.
title: Files copied outside
id: files-copied-outside
level: high
finding: records_leaving
says: copied files to an outside address
next_step: Check whether the destination is approved. If not, block it and tell the privacy officer today.
tags: [attack.exfiltration, attack.t1048, attack.t1567]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\b(scp|pscp|rsync)%then% \S+ [^ -]\S+:\S*( -\S+)*( ?[;|&]|$)'
      - '\bcurl%then% (--upload-file|-t [^ ]*[./]\S*|(-f|--form) \S+=[@<]\S+|(-d|--data\S*) ?@\S+)'
      - '\b(upload(file|data)(async)?\(|(robocopy|xcopy|copy|copy-item) \S+ (-destination )?//\S+)'
      - '\b(wget%then% --(post|body)-file|(tar|cat|dd|gzip|zip|\w*dump)\b[^;&]*\| ?(ssh|nc|ncat|socat))\b'
      - '\b((sftp|lftp|ftp|winscp\S*|psftp|tftp|smbclient)\b.*\b(m?put|mirror -r)|ncftpput)\b'
      - '\b(send-mailmessage%then% -attachments?|(mutt|mailx?|swaks)%then% (-a|--attach))\b'
      - ' (-infile|-transfertype upload)\b'
      - '%start%(nc|ncat)%then% < ?\S+|> ?/dev/tcp/\S+ <'
  outside:
    Outside|re: '.'
  condition: command and outside
---
title: Files copied to cloud storage
id: files-copied-to-cloud-storage
level: high
finding: records_leaving
says: copied files to cloud storage
next_step: Check whether the destination is approved. If not, block it and tell the privacy officer today.
tags: [attack.exfiltration, attack.t1567.002]
logsource: {product: wazuh-triage}
detection:
  command:
    Command|re|expand:
      - '\brclone%then% (copy|copyto|sync|move)%then% \S+ [\w-]{2,}:\S*'
      - '\b(aws%then% s3|gsutil( -m)?|gcloud storage) (cp|sync|mv|rsync)( -\S+)* ([^ sg-]|s[^3]|g[^s])\S* (s3|gs)://'
      - '\b(azcopy (copy|cp|sync) [^ h]\S* https://|az storage (blob|file) upload\S*)'
      - '\b(mega(-?put|copy|-sync|tools put)|s3cmd put|dbxcli put|gdrive (files )?upload)\b'
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  condition: command and not filter_only_looks
---
title: Mail forwarded outside
id: mail-forwarded-outside
level: high
finding: records_leaving
says: set mail to be forwarded outside
next_step: Ask the mailbox's owner by phone. If they did not set it, remove it and end their sessions.
tags: [attack.collection, attack.t1114.003]
logsource: {product: wazuh-triage}
detection:
  parameter_forward_outside_true:
    Parameters|contains: 'forward_outside=true'
  filter_outcome:
    Outcome: [failure, blocked]
  set_mailbox:
    Command|re|expand:
      - '\b(set-mailbox|(new|set)-(inbox|transport)rule)%then% -(forwardingsmtpaddress|forwardto|forwardasattachmentto|redirectto|redirectmessageto|blindcopyto) \S+@\S+'
      - '@\S+ ?>+ ?\S*/\.forward\b'
  outside:
    Outside|re: '.'
  condition:
    - parameter_forward_outside_true and not filter_outcome
    - set_mailbox and outside
---
title: Mailbox exported
id: mailbox-exported
level: medium
says: exported a mailbox
next_step: Find out who ran it and where the data went. If unapproved, tell the privacy officer today.
tags: [attack.collection, attack.t1114.002]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\b(new-mailboxexportrequest|search-mailbox%then% -targetmailbox)\b'
      - '\b(copy|copy-item|xcopy|robocopy)%then%\.[op]st\b'
  condition: selection
---
title: Screen, sound or clipboard captured
id: screen-sound-or-clipboard-captured
level: medium
says: captured the screen, sound or clipboard
next_step: Confirm it with the account's owner. If it was not them, isolate the host.
tags: [attack.collection, attack.t1113, attack.t1115, attack.t1123]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\b(copyfromscreen|psr%then% /start|get-clipboard|soundrecorder%then% /file|import -window root)\b'
      - '%start%(xwd|scrot|arecord)\b'
  condition: selection
---
title: File transfer with the outside
id: file-transfer-with-the-outside
level: medium
says: opened a file transfer with an outside address
next_step: Check whether the destination is approved. If not, block it and tell the privacy officer today.
tags: [attack.exfiltration, attack.t1048]
logsource: {product: wazuh-triage}
detection:
  sftp_psftp:
    Command|re|expand: '%start%(sftp|psftp|ftp|lftp|tftp|winscp(\.com)?|scp|pscp|rsync|getscu|findscu|echoscu)%end%'
  outside:
    Outside|re: '.'
  condition: sftp_psftp and outside
