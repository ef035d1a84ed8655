# The likely kind of attack behind an alert. The first kind that fits names it; if none does, it is "other".
#
# A kind fits if any entry under `when` does. An entry fits if each of its keys does, and a key if any of its values:
#   groups      a rule group
#   techniques  a MITRE technique, or its parent
#   tactics     a MITRE tactic
#   words       a word or phrase in the description
#   assets      a word in the name of a matching asset
#   objects     a word in the path or name of what was acted on
#   extensions  the extension of the file that was acted on
#
# To change a next step, copy the entry into the file that the config names as `attack_kinds`, and edit it there.
# Where no kind fits, or a technique calls for a more exact step, the step comes from next_steps.yaml.

- kind: DICOM configuration change
  next_step: Ask imaging whether this was planned, and compare AE titles and destinations with the last backup.
  when:
    - groups: [dicom_config_changed]
    - groups: [config_changed, syscheck]
      assets: [pacs, dicom, imaging, modality]
      objects: [dicom, pacs, orthanc, dcm4che, dcm4chee, dcmtk, dcmqrscp, conquest, aet, aetitle, modality, modalities]
      extensions: [cfg, conf, config, ini, json, ldif, properties, xml, yaml, yml]
    - {words: [dicom, pacs], groups: [config_changed]}
    - words: [dicom configuration]

- kind: malicious macro
  next_step: Isolate the workstation, then find the document and who else received it.
  when:
    - techniques: [T1137, T1204.002, T1566.001, T1059.005, T1559.002]
    - words: [macro, macros, office application]

- kind: cloud sync
  next_step: If the service is not approved, block it and list what was uploaded.
  when:
    - techniques: [T1567.002, T1537]
    - words: [dropbox, google drive, onedrive, rclone, mega, cloud storage, cloud sync, FileSyncUploadedFull]

- kind: data leakage
  next_step: Find out what left and where to. If it may be patient data, tell the privacy officer today.
  when:
    - tactics: [Exfiltration]
    - groups: [dicom_export, aws_macie, dlp]
    - words: [exfiltration, data leak, dlp]

- kind: encrypted payload spread
  next_step: Isolate the host and block the sender. Look for the same file or connection on its neighbours.
  when:
    - techniques: [T1486, T1027, T1573, T1570, T1105, T1140]
    - words: [ransomware, trojan, worm, malware, cobalt strike, virus detected, encrypted payload]

- kind: password brute force
  next_step: Check whether a logon from this source then succeeded. If so, reset that account.
  when:
    - techniques: [T1110]
    - groups: [authentication_failures]
    - words: [brute force, password spray]

- kind: lateral movement
  next_step: Confirm the logon with the account's owner, and examine the machine that it came from.
  when:
    - techniques: [T1021.001, T1021.002, T1021.003, T1021.006, T1550, T1210, T1569.002]
    - words: [psexec, pass-the-hash, lateral movement]

- kind: port scan
  next_step: If the source is inside the network and is no approved scanner, examine it.
  when:
    - techniques: [T1046, T1595]
    - groups: [recon, web_scan, multiple_drops]
    - words: [et scan, port scan, portscan, nmap, port_probe, port_scan]

- kind: traffic injection
  next_step: Check whether the request got through. If it did, review the application's logs and patch level.
  when:
    - techniques: [T1190, T1557, T1565.002, T1659]
    - groups: [sql_injection, sqlinjection, modsecurity, exploit_attempt]
    - words: [sql injection, command injection, injection attack, injection attempt, xss, cross site scripting]
    - words: [spoofing, web attack]

- kind: other
