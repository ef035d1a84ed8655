# What an analyst should do next, for alerts whose findings and kind of attack (attack_kinds.yaml) give no step.
#
# The first entry that fits gives the step, and if none does the card has none. It fits if the alert has any of its values:
#   techniques    a MITRE technique, or its parent
#   words         a word or phrase in what the card shows: description, finding, program, command or object
#   object_kinds  the kind of thing that was acted on
#
# An entry with `before_kinds: true` is more exact than any kind, and is used even where the alert has one.
# A card has about 80 words, so a step has at most 18.

- before_kinds: true
  words: [defender exclusions, exclusionpath, exclusionprocess, disablerealtimemonitoring, disableantispyware]
  next_step: Undo the change to the antivirus, and scan what it was told to skip.

- before_kinds: true
  techniques: [T1003, T1555, T1552.004]
  words: [mimikatz, sekurlsa, lsadump, dcsync, lazagne, secretsdump, ntds dit, credential dump, credential dumping]
  next_step: Isolate the host, and reset every account that has logged on to it, administrators first.

- before_kinds: true
  techniques: [T1490]
  words: [delete shadows, shadowcopy delete, delete catalog]
  next_step: Isolate the host now, and check the backups. This often comes just before ransomware.

- before_kinds: true
  techniques: [T1070.001, T1070.002, T1562.002, T1562.006, T1562.008, T1562.012]
  words: [log was cleared, log cleared, wevtutil cl, stop auditd, stoplogging, audit policy changed]
  next_step: Switch logging on again, and read in Evidence what the account did just before.

- before_kinds: true
  words: [sudoers, etc shadow, etc passwd, etc group, pam d, authorized keys, sshd config]
  next_step: This file decides who may log on or become root. Ask the administrator whether this was planned.

- before_kinds: true
  techniques: [T1027, T1140]
  next_step: Read the decoded command in Evidence. If it downloads or runs further code, isolate the host.

- before_kinds: true
  techniques: [T1105]
  next_step: Find out where the file came from and whether it ran. If nobody knows it, isolate the host.

- before_kinds: true
  techniques: [T1055, T1620]
  next_step: If the program that reached into the other is unknown, capture the memory and isolate the host.

- before_kinds: true
  techniques: [T1053, T1543, T1569]
  next_step: Check what the task or service runs. If no rollout explains it, disable it.

- techniques: [T1558, T1649, T1187]
  words: [kerberoast, kerberoasting, golden ticket, rubeus]
  next_step: Examine the host that asked for the tickets, and reset the accounts that they were for.

- techniques: [T1098, T1484]
  words: [add member to role, attachrolepolicy, attachuserpolicy, putuserpolicy, createaccesskey, setiampolicy]
  object_kinds: [group]
  next_step: Confirm the change with whoever made it. If nobody asked for it, undo it and reset both accounts.

- techniques: [T1136]
  next_step: Find the request for this account. If there is none, disable it and check its creator.

- techniques: [T1562.004, T1562.007]
  next_step: Check what the firewall now lets through. Undo the change if it was not planned.

- techniques: [T1562]
  next_step: Switch the protection on again, and check what ran while it was off.

- techniques: [T1014]
  words: [rootkit, trojaned]
  next_step: Compare the file with its package from another machine. If they differ, isolate the host.

- techniques: [T1505.003]
  words: [webshell, web shell]
  next_step: Take the file off the web server, and read in the access log who called it.

- techniques: [T1547, T1546, T1037, T1574, T1197]
  words: [currentversion run, runonce, ld so preload, crontab, cron d]
  next_step: Check which program may now start by itself. If no installation explains it, remove it.

- techniques: [T1548.003]
  next_step: Check that this account is meant to have root here, and confirm the command with its owner.

- techniques: [T1548, T1068, T1134, T1611]
  next_step: Check whether the program gained administrator rights. If it did, isolate the host.

- techniques: [T1218, T1127, T1036, T1216, T1220]
  next_step: Check the file that this trusted program or name may be covering for, and where it came from.

- techniques: [T1069, T1482, T1018, T1135]
  words: [account discovery, net user, net group, net localgroup, net view]
  next_step: Ask the account's owner whether they did this. If not, isolate the host.

- techniques: [T1059, T1047]
  next_step: Read the whole command in Evidence. If it downloads or decodes code, isolate the host.

- techniques: [T1609]
  words: [exec start, pods exec]
  next_step: If no deployment or health check explains this command, replace the container.

- techniques: [T1114]
  words: [mailboxpermission, inboxrule]
  next_step: If the mailbox's owner did not set this, remove it and end the account's sessions.

- techniques: [T1566]
  next_step: Find who else received the message, remove it from their mailboxes, and block the sender.

- techniques: [T1078, T1133, T1021]
  next_step: Ask the account's owner whether this was them. If not, end its sessions and reset it.

- techniques: [T1498, T1499]
  next_step: Check that the service still answers for clinical users, and block the source at the firewall.

- techniques: [T1531]
  next_step: Check whether clinical staff or a service depend on the account.

- techniques: [T1485, T1070.004]
  next_step: Check whether more data is being deleted. If so, stop that account or program.

- object_kinds: [port]
  next_step: Find the program behind the port. Close the port if no change explains it.

- techniques: [T1565.001, T1112]
  next_step: Compare the file or key with its last good copy, and check for a planned change.
