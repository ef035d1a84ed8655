# Destroying, encrypting and stopping what a hospital runs on.
---
title: Means of recovery destroyed
id: means-of-recovery-destroyed
level: high
says: destroyed the backups that Windows recovers from
next_step: This often precedes ransomware. Isolate the host now, and check that the backups are safe.
tags: [attack.impact, attack.t1490]
logsource: {product: wazuh-triage}
detection:
  vssadmin_delete:
    Command|re|expand: '\bvssadmin%then% delete shadows\b'
  filter_oldest:
    Command|re:
      - '[ ]/oldest\b'
      - '[ ]/shadow='
  filter_only_looks:
    Command|re|expand: '%only_looks%'
  command:
    Command|re|expand:
      - '\b(shadowcopy%then% delete|wbadmin%then% delete catalog)\b'
      - '\bwbadmin%then% delete (systemstate)?backup%then%keepversions:0\b'
      - '\b(bcdedit%then%(recoveryenabled (no|off)|ignoreallfailures)|delete shadows all)\b'
      - '\bresize shadowstorage%then%maxsize=\d{3}mb\b'
      - '\bwin32_shadowcopy\b[^;]*(\.delete\(|remove-(wmi|cim)\w+)'
  condition:
    - vssadmin_delete and not filter_oldest and not filter_only_looks
    - command and not filter_only_looks
---
title: Backups removed or their services stopped
id: backups-removed-or-their-services-stopped
level: medium
says: removed backups or stopped the services behind them
next_step: This often precedes ransomware. Isolate the host now, and check that the backups are safe.
tags: [attack.impact, attack.t1490, attack.t1489]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\b(wbadmin%then% delete|vssadmin%then% (delete|resize)|reagentc /disable|disable-computerrestore)\b'
      - '\b(net1? stop|sc (stop|delete|config)|stop-service|taskkill)%then%\b(veeam\w*|backupexec\w*|acronis\w*|vss|sqlwriter|wbengine|sdrsvc)\b'
      - '\b(remove-vbr(backup|restorepoint)|%erase%%then%\*\.(bak|vbk|vhdx?|bkf)|esxcli vm process kill)\b'
      - '\b(vim-cmd vmsvc/snapshot\.removeall|zfs destroy -r)\b'
  condition: selection
---
title: Disk or system wiped
id: disk-or-system-wiped
level: high
says: wiped a disk or the whole system
next_step: Stop the account or program, and check whether patient care is affected.
tags: [attack.impact, attack.t1485, attack.t1561]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\brm%then% --no-preserve-root\b'
      - '\brm -\w*r\w* /\*?$'
      - '(>|of=) ?//\./physicaldrive0\b'
      - ':\(\) ?\{ ?:\|:& ?\}'
  condition: selection
---
title: Data erased or encrypted by a command
id: data-erased-or-encrypted-by-a-command
level: medium
says: erased or encrypted data
next_step: Stop the account or program, and check whether patient care is affected.
tags: [attack.impact, attack.t1485, attack.t1486]
logsource: {product: wazuh-triage}
detection:
  selection:
    Command|re|expand:
      - '\b(dd%then% if=/dev/(zero|u?random)%then% of=/dev/(sd|nvme|vd|xvd|mapper)\S*|cipher /w\S*)'
      - '\b(format [d-z]: |(rm -\w*r\w*|(rd|rmdir)%then% /s|remove-item)%then%/%records%/?\*?%end%)'
      - '\b(sdelete(64)?|drop database|truncate table|manage-bde%then% -(on|changepassword|forcerecovery))\b'
      - '\b((find|for)\b.*\b(openssl enc|gpg%then% (-c|--symmetric)|ccencrypt)|sysrq-trigger)\b'
      - '%start%(shred|wipefs)\b'
  condition: selection
---
title: Ransom note
id: ransom-note
level: high
finding: known_tool
says: left a ransom note
next_step: Isolate the host now, and check that the backups are safe.
tags: [attack.impact, attack.t1486]
logsource: {product: wazuh-triage}
detection:
  note:
    Object|re:
      - '/[^/]*(how[_ -]?to[_ -]?decrypt[_ -]?(your[_ -]?|my[_ -]?)?(files|data)|decrypt[_-](my|your)[_-]files)[^/]*\.(txt|html?|hta)$'
      - '/[^/]*(files[_ -]are[_ -]encrypted|ransom[_-]?note|decrypt[_-]instructions?|readme[_-]for[_-]decrypt)[^/]*\.(txt|html?|hta)$'
  filter_kind:
    ObjectKind: url
  condition: note and not filter_kind
---
title: Encrypted file or a note on recovering files
id: encrypted-file-or-a-note-on-recovering-files
level: high
says: left encrypted files or what may be a ransom note
next_step: This may be ransomware. Isolate the host now, and check that the backups are safe.
tags: [attack.impact, attack.t1486]
logsource: {product: wazuh-triage}
detection:
  object_how_to:
    Object|re:
      - '/[^/]*(how[_ -]?to[_ -]?(recover|restore)[_ -]?(your[_ -]?|my[_ -]?)?(files|data)|(restore|recover)[_-](my|your)[_-]files)[^/]*\.(txt|html?|hta)$'
      - '\.(docx?|xlsx?|pdf|dcm|jpg|bak|mdf)\.(locked|encrypted|lockbit|ryk|conti|akira|royal|basta|rhysida|medusa|wncry|locky|crypt\w*)$'
  filter_kind:
    ObjectKind: url
  condition: object_how_to and not filter_kind
