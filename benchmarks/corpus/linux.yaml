# Invented Linux commands and objects. `<name>` is filled in by Site.fill. They are only ever text in an alert.

daemon: [nginx, postgresql, orthanc, mirth, docker, cups, chrony, redis, <word>]

linux_survey: [id, whoami, uname -a, cat /etc/passwd, ps -ef, ip a, ss -antp, w, sudo -l, crontab -l, cat /etc/os-release]

restless_files: [/etc/mtab, /etc/resolv.conf, /etc/ld.so.cache, /etc/adjtime, /etc/cups/subscriptions.conf,
  /etc/lvm/cache/.cache, /etc/<daemon>/state.json, /etc/ssl/certs/ca-certificates.crt, /boot/grub/grubenv]
document_folders: [/srv/share/, /var/www/html/uploads/, /home/scan/inbox/, /opt/<word>/export/]
documents: [<hex>.pdf, <word>-<pid>.docx, IMG_<pid>.jpg, <guid>.dcm, <word>.csv]
package_files: [/usr/bin/PACKAGE, /usr/bin/PACKAGE-<word>, /usr/sbin/PACKAGEd, /usr/lib/libPACKAGE.so, /etc/PACKAGE/<word>.conf,
  /etc/default/PACKAGE, /etc/alternatives/PACKAGE, /etc/logrotate.d/PACKAGE]
package_jobs: [/etc/cron.daily/PACKAGE, /etc/init.d/PACKAGE, /etc/systemd/system/multi-user.target.wants/PACKAGE.service]
guarded_files: [/etc/sudoers, /etc/shadow, /etc/passwd, /etc/ssh/sshd_config, /root/.ssh/authorized_keys, /etc/pam.d/common-auth,
  /etc/crontab, /etc/rc.local, /etc/hosts, /etc/audit/auditd.conf, /root/.bashrc, /var/www/html/index.php]
planted_files: [/etc/sudoers.d/<word>, /etc/cron.d/<word>, /etc/ld.so.preload, /home/<user>/.ssh/authorized_keys,
  /var/www/html/uploads/<word>.php, /etc/systemd/system/<word>.service, /etc/profile.d/<word>.sh, /usr/bin/.<word>]

# The title, and after " @ " the file.
rootcheck_chronic:
  - Trojaned version of file detected. @ /usr/bin/<word>
  - File is owned by root and has written permissions to anyone. @ /var/<word>/lock
  - File present on /dev. @ /dev/.<word>/state
rootcheck_harmless:
  - File is owned by root and has written permissions to anyone. @ /opt/<word>/<word>.log
rootcheck_hostile:
  - Trojaned version of file detected. @ /bin/ps
  - Trojaned version of file detected. @ /usr/sbin/sshd
  - Rootkit '<word>' detected by the presence of a file. @ /usr/lib/.<word>
  - Process '<pid>' hidden from /proc. Possible kernel level rootkit.
  - Port '<pid>'(tcp) hidden. Kernel-level rootkit or trojaned version of netstat.

hostile_listeners:
  - tcp 0.0.0.0:4444 0.0.0.0:* <pid>/nc
  - tcp 0.0.0.0:<pid> 0.0.0.0:* <pid>/python3
  - tcp 0.0.0.0:<pid> 0.0.0.0:* <pid>/<word>
  - tcp 0.0.0.0:31337 0.0.0.0:* <pid>/bash
