# The regular expressions that `%name%` stands for in a value with the `expand` modifier. Any one of a list may match.
# signs.yaml and the files in inputs/ use the first part, so a change there changes the network's inputs.
run: ['^', '[;|&(/] ?', 'sudo ', '[-/]c ', exec]
shell: [cmd, powershell, powershell_ise, pwsh, sh, bash, dash, zsh, ksh, ash, busybox]
script_host: [wscript, cscript, mshta, rundll32, regsvr32, msbuild, installutil, regasm, regsvcs, cmstp, hh, msxsl]
interpreter: ['python[0-9.]*', perl, ruby, php, node, lua]
fetch: [curl, wget, iwr, irm, invoke-webrequest, invoke-restmethod, start-bitstransfer, tftp, lwp-download, aria2c]
script: [ps1, psm1, bat, cmd, vbs, vbe, js, jse, wsf, hta, sct, sh, py, pl]
remote: ['https?://', 'ftp://', '[ =:]//[a-z0-9]']
scratch: [temp, tmp, 'dev/shm', 'users/public', perflogs, 'recycle\.bin', 'windows/tasks', 'windows/debug',
  'windows/tracing', 'spool/drivers/color']
reg_write: ['reg add', 'reg import', set-itemproperty, new-itemproperty, new-item, setvalue, regwrite, sp]
file_write: [tee, cp, mv, vi, vim, nano, 'sed -i', install, ln, echo, printf, copy, xcopy, move, copy-item, add-content,
  set-content, out-file]
erase: [rm, del, erase, shred, truncate, unlink, remove-item, rmdir, rd, srm]
halt: [stop, disable, mask, kill, pkill, killall, taskkill, delete, unload, uninstall, remove, purge, config,
  stop-service, set-service, stop-process]
guard: [windefend, sense, msmpeng, mssense, wdnissvc, mpssvc, wscsvc, eventlog, 'sysmon\w*', 'wazuh\w*', 'ossec\w*',
  auditd, 'rsyslogd?', 'syslog\w*', journald, 'falcon\w*', csagent, 'sentinel\w*', 'sophos\w*', 'mcafee\w*',
  'symantec\w*', 'cylance\w*', 'carbonblack\w*', cbdaemon, clamav, clamd, apparmor, firewalld, ufw, fail2ban,
  'osquery\w*', mdatp, splunkforwarder]
admins: [administrators, '(domain|enterprise|schema|dns) ?admins', administratoren, administrateurs, administradores,
  '(backup|account|server) operators', 'remote desktop users', sudo, wheel, s-1-5-32-544]
system_name: [svchost, lsass, csrss, smss, winlogon, wininit, services, spoolsv, 'taskhostw?', dllhost, conhost,
  rundll32, lsm, powershell, cmd]
create: ['create\w*', 'add\w*', new, put, 'attach\w*', 'assign\w*', 'grant\w*', 'insert\w*', 'generate\w*',
  'register\w*', import]
change: ['update\w*', set, 'modif\w*', 'change\w*', 'edit\w*', patch, write, 'replace\w*', reset]
remove: ['delete\w*', 'remove\w*', 'disabl\w*', 'stop\w*', 'deactivat\w*', 'destroy\w*', 'detach\w*', 'purge\w*',
  'suspend\w*', 'clear\w*', 'unenroll\w*', 'bypass\w*', 'turn\w* off']
leftover: ['\.dpkg-\w+', '\.rpm(new|save)', '\.ucf-\w+', '\.sw[px]', '\.lock', '\.placeholder', '~', '/desktop\.ini']
services: ['(currentcontrolset|controlset\d+)/services']

# ---- For the rules by technique ----
# The rest of the same statement, and the end of a word.
then: ['\b[^;|&]*']
end: ['[ ;|&)]', '$']
# A whole command that only searches, reads help or asks for a status.
only_looks:
  ['^(\S*/)?(e?grep|findstr|man|which|get-\w+|select-string|(reg|sc) (query|qc)|systemctl (status|is-\w+)) [^;|&>$(]*$']
# Services, drivers and programs that log or protect. A name must match whole.
defences: [eventlog, 'windows event log', auditd, 'rsyslogd?', syslog-ng, systemd-journald, 'sysmon(64|drv)?', osqueryd,
  apparmor, firewalld, ufw, 'wazuh(svc|-agentd?|-manager)?', 'ossec(svc|-agent)?', windefend, wdfilter, wdnissvc,
  msmpeng, mssense, sense, mpssvc, mdatp, 'csfalcon\w*', csagent, falcon-sensor, 'sentinel(agent|one)', cbdefense,
  cbagentd, carbonblack, cylancesvc, cyserver, elastic-endpoint, ekrn, sepmasterservice, savservice, 'sophos[\w-]*',
  mcshield, ntrtscan, ds_agent, avp, clamd, clamav-daemon]
defender_switch: ['disable(realtimemonitoring|behaviormonitoring|ioavprotection|onaccessprotection|scriptscanning)',
  'disable(antispyware|antivirus|intrusionpreventionsystem|blockatfirstseen)']
security_log: ['/var/log(/(\*|auth\.log|secure|syslog|messages|[wb]tmp|lastlog|audit(/(\*|audit\.log)?)?)?)?']
# How Wazuh's rules name a defence, and say that it is off.
defence_words: [defender, 'anti-?virus', 'anti-?malware', protection, auditd, auditing, '(audit|event) log(ging)?',
  selinux, apparmor, sysmon, edr, '(windows|host) firewall']
off_words: ['disabled?', disabling, 'turned off', 'switched off', deactivated, uninstalled,
  'exclusion (was )?(added|created)', '(service|driver) (has been |was )?stopped']
# A log's own text is held to closer wording than a rule's, since it may hold the title of any document.
guard_words: ['(real ?time|tamper|on access|endpoint|anti ?virus) (protection|scan\w*)', 'anti ?(virus|malware)', edr,
  ips, 'audit(ing| log(ging|s)?| trail)', '(remote |system |event )logging', 'log (forwarding|stream(ing)?)']
unix_shell: ['(ba|da|z|k|a|c|tc)?sh']
windows_shell: [cmd, powershell, pwsh, powershell_ise]
# Signed programs of Windows that run other people's code.
lolbin: [wscript, cscript, mshta, rundll32, regsvr32, msbuild, installutil, regasm, regsvcs, cmstp, msxsl, certutil,
  bitsadmin, wmic, forfiles, scriptrunner, odbcconf]
survey: [whoami, 'net1?', nltest, systeminfo, ipconfig, tasklist, quser, netstat, arp, dsquery, id, uname, ifconfig]
office: [winword, excel, powerpnt, outlook, onenote, msaccess, mspub, visio, wordpad, wordview, acrord32, acrobat,
  'foxit\w*reader', 'soffice\.bin']
web_server: [w3wp, httpd, 'apache2?', nginx, 'php(-cgi|-fpm)?[0-9.]*', 'tomcat\w*', caddy, lighttpd, umworkerprocess,
  ws_tomcatservice]
web_account: [www-data, apache, nginx, httpd, wwwrun, 'tomcat\d*']
# What fetches a text from the network inside PowerShell.
cradle: ['download(string|data)\w*', iwr, irm, invoke-webrequest, invoke-restmethod, 'net\.webclient', xmlhttp,
  winhttprequest]
# A URL whose host is an address, other than this machine's.
ip_url: ['(https?|ftp)://(1[013-9]\d|12[0-689]|2\d\d|[1-9]\d?)(\.\d+){3}']
# Folders that any user, or a download, can write to.
user_folder: ['/(temp|tmp|appdata|downloads|desktop|users/public|perflogs|.recycle\.bin)/',
  '\x25(te?mp|appdata|localappdata|public)\x25', 'env:(te?mp|appdata|public)']
# Folders in which no installer or user keeps programs.
drop_folder: ['/users/public/([^d]|d[^e])', '/(perflogs|.recycle\.bin|dev/shm|spool/drivers/color)/',
  '/windows/(tasks|tracing|addins)/']
accessibility: [sethc, utilman, osk, narrator, magnify, displayswitch, atbroker]
# Words in the names of folders, tables and files that hold records of patients.
records: ['patient\w*', 'patienten\w*', 'paciente\w*', 'dicom\w*', 'pacs\w*', ehr, emr, phi, hl7, fhir, 'medical\w*',
  'clinical\w*', 'radiolog\w+', 'patholog\w+', imaging, studies, records, charts, billing, claims, prescriptions,
  'lab_?results', openemr, openmrs, orthanc]
sql_client: [sqlcmd, osql, isql, invoke-sqlcmd, invoke-dbaquery, mysql, mariadb, mysqlsh, psql, sqlplus, sqlcl,
  'sqlite3?', db2, tsql, mssql-cli, clickhouse-client, hdbsql, bteq, cqlsh, mongosh, mongo, usql]
archiver: [tar, zip, '7z[ar]?', rar, winrar, 'winzip\w*', compress-archive, makecab, cpio, createfromdirectory]
share_site: ['pastebin\.com', 'paste\.ee', 'hastebin\.com', 'transfer\.sh', 'temp\.sh', 'file\.io', 'gofile\.io',
  'anonfiles\.com', 'mega\.(nz|io)', '0x0\.st', 'bashupload\.com', 'termbin\.com', 'catbox\.moe', 'filebin\.net',
  'ufile\.io', 'sendspace\.com', 'webhook\.site', 'pipedream\.net', 'requestbin\.\w+', 'ngrok(-free)?\.(io|app)',
  'trycloudflare\.com', 'api\.telegram\.org', 'discord(app)?\.com/(api/webhooks|attachments)', 'oast\.\w+',
  'interact\.sh', 'burpcollaborator\.net']
# What stands before the name of a program that a command runs.
start:
  ['(^|[;|&(] ?|[ ](-c|/[ck]|-command) |\b(sudo|exec|ssh)( -\S+)*( \S+)? |\b(nohup|nice|time|timeout \S+|start|call) )(\S*/)?',
  '^\w:/program files[^;|&]*/']
