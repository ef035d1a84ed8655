# Invented operations, findings and rule texts. `<name>` is filled in by Site.fill.

countries: [Austria, Belgium, Brazil, Canada, Chile, China, France, Germany, India, Indonesia, Italy, Japan, Kenya, Mexico,
  Netherlands, Nigeria, Poland, Romania, Russia, Singapore, Spain, Sweden, United Kingdom, United States, Vietnam]
clients: [Firefox/<n>, Chrome/1<n>, Edge/1<n>, Safari/<n>, Mobile/<n>]
probed_ports: ['22', '23', '80', '445', '1433', '3389', '5900', '8080', <pid>]
administrator_roles: [Global Administrator, AdministratorAccess, roles/owner, Super Admin, <word>]
scanned_files: ['C:\Users\<user>\Downloads\<word>.exe', 'D:\Tools\<word>.zip', /srv/mail/<hex>.eml, /tmp/<word>,
  'C:\Users\<user>\AppData\Local\Temp\<hex>.dll']

# Administrators do these in the course of their work, the first ones most. From a stranger's address they are an attack.
administrative_operations: [Add user., Reset user password., UpdateSecurityGroupRuleDescriptions, CreateRole, config.edit,
  firewall.rule.add, Update application., CreateAccessKey, AttachRolePolicy, AuthorizeSecurityGroupIngress, New-InboxRule]

antivirus_rules: [virus detected, threat found, detection event, malware quarantined, scan result]
antivirus_harmless: [PUA.Win.Toolbar.<word>, Adware.<word>, Eicar-Test-Signature, 'PUA:Win32/<word>', PUP.Optional.<word>,
  Heuristics.Encrypted.Zip, Tracking cookie, Riskware.RemoteAdmin]
antivirus_hostile: ['Trojan:Win32/<word>', 'Ransom:Win64/<word>', Backdoor.Linux.<word>, 'HackTool:Win32/Mimikatz', Worm.<word>,
  Php.Webshell.<word>, Unix.Coinminer.<word>, Spy.Stealer.<word>, W32/<word>.A, Exploit.Doc.<word>]

ids_rules: [alert, signature matched, attack detected, IPS event, intrusion event]
ids_harmless: [POLICY <word> client update check, INFO Observed DNS query to .<word> domain, STREAM packet with bad timestamp,
  TLS invalid record, HTTP unable to match response, POLICY cloud storage in use, INFO Session traversal for NAT, ICMP echo,
  POLICY package manager outbound, INFO executable download, USER_AGENTS <word> agent, SNMP public access]
ids_hostile: [MALWARE <word> CnC check-in, TROJAN <word> beacon, EXPLOIT <word> remote code execution, Cobalt Strike profile,
  ATTACK_RESPONSE id check returned root, WEB_SERVER SQL injection attempt, SMB buffer overflow, COINMINER pool login,
  Ransomware key exchange, DNS tunnel exfiltration, Backdoor.<word>, <word>.Server.Command.Injection]

part: [database, queue, interface, scheduler, printer, gateway, archive, sensor, worker, mailbox, <word>, <word>]
neutral_rules: [<part> event, <part> record opened, <part> job submitted, <word> <word>, <part> request handled,
  order signed, badge presented, <part> entry written, Vorgang <word> gebucht, <part> mode selected]
unexplained_rules: [<part> alarm, <word> alarm <word>, <part> check tripped, decoy <word> touched]
routine_rules: [<part> started, <part> stopped, <part> backup completed, <part> log rotated, package <word> installed,
  <part> upgraded, signatures updated, <part> status report, <part> configuration reloaded, <part> certificate renewed,
  <part> connected, user logged out, <part> scan finished, <part> settings changed, USB device attached, file uploaded]
fault_rules: [<part> error, <part> timed out, <part> crashed, disk space is low, <part> link is down, out of memory,
  <part> licence expired, <part> unavailable, <part> replication warning, multiple <part> errors, <part> temperature critical]
weak_rules: [new user added, scheduled task created, script executed by <part>, possible account discovery, new service installed,
  outbound connection from <part>, firewall rule added, privileged command run, archive exported, hidden file created,
  credentials read by <part>, new port is listening, suspicious <part> request, remote shell session, permissions changed]
grave_rules: [ransomware activity on <part>, web shell detected, rootkit found, credential dumping from <part>,
  privilege escalation on <part>, exploit succeeded against <part>, reverse shell opened, audit log cleared,
  malware found in <part>, data exfiltration from <part>, unauthorized access to <part>, <part> tampering detected,
  brute force on <part>, command and control traffic, SQL injection in <part>, protection disabled, pass the hash,
  account compromised, persistence through autorun]

nouns: [report, backup, test, update, data, temp, export, archive, setup, client, server, agent, service, config, results, orders,
  billing, lab, ward, icu, radiology, pharmacy, imaging, pacs, ehr, portal, files, docs, scans, main, app, tool, helper, sync, task,
  job, run, start, check, info, notes, list, output, result, cache, system, admin, user, new, old, demo, sample, file, a, x, db01,
  srv02, dc01, fs01, prod, dev, stage, install, deploy, monitor, daily, nightly, share, local, default, office, invoice, module]
