registry-prepared-to-bypass-uac:
  matches:
    - reg add HKCU\Software\Classes\ms-settings\shell\open\command /d cmd.exe /f
  misses:
    - reg add HKCU\Software\Classes\viewer\shell\open\command /d viewer.exe /f
shell-started-by-a-program-that-elevates-itself:
  matches:
    - parent: C:\Windows\System32\fodhelper.exe
      program: C:\Windows\System32\cmd.exe
  misses:
    - parent: C:\Windows\System32\eventvwr.exe
      program: C:\Windows\System32\mmc.exe
system-taken-through-a-named-pipe:
  matches:
    - cmd.exe /c echo kqzmwa > \\.\pipe\kqzmwa
  misses:
    - cmd.exe /c echo done > C:\pipe\done.txt
shell-started-as-system-or-with-stolen-rights:
  matches:
    - program: C:\Windows\System32\whoami.exe
      account: SYSTEM
  misses:
    - program: C:\Windows\System32\whoami.exe
      account: ann
shell-escaped-from-a-permitted-program:
  matches:
    - /usr/bin/find . -exec /bin/sh ; -quit
    - /usr/bin/vim -c :!/bin/bash
  misses:
    - /usr/bin/find /var/log -name *.gz -exec sh -c "gzip -t {}" ;
shell-started-through-another-program:
  matches:
    - /usr/bin/env /bin/sh
  misses:
    - /usr/bin/env python3 report.py
web-server-account-became-another-user:
  matches:
    - description: sudo
      groups: sudo
      account: www-data
      command: /bin/bash
  misses:
    - description: sudo
      groups: sudo
      account: www-data
      command: /usr/sbin/service php-fpm reload
shell-or-interpreter-given-lasting-root-rights:
  matches:
    - chmod u+s /bin/bash
  misses:
    - chmod 2775 /srv/shared
sudo-rules-loosened-by-a-command:
  matches:
    - 'sh -c "echo ''eve ALL=(ALL) NOPASSWD: ALL'' >> /etc/sudoers"'
  misses:
    - visudo -c
escape-from-a-container:
  matches:
    - docker run -v /:/mnt --rm -it alpine chroot /mnt sh
  misses:
    - docker run -v /srv/app:/app --rm alpine ls
container-with-the-rights-of-its-host:
  matches:
    - docker run --privileged alpine
  misses:
    - docker run --rm alpine
service-account-started-a-shell-as-system:
  matches:
    - id: '1'
      image: C:\Windows\System32\cmd.exe
      parentImage: C:\x\a.exe
      user: NT AUTHORITY\SYSTEM
      parentUser: NT AUTHORITY\NETWORK SERVICE
  misses:
    - id: '1'
      image: C:\Windows\System32\cmd.exe
      parentImage: C:\x\a.exe
      user: NT AUTHORITY\SYSTEM
      parentUser: NT AUTHORITY\SYSTEM
