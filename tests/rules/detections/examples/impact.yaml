means-of-recovery-destroyed:
  matches:
    - vssadmin.exe Delete Shadows /All /Quiet
  misses:
    - 'vssadmin delete shadows /for=D: /oldest'
backups-removed-or-their-services-stopped:
  matches:
    - net stop VeeamBackupSvc /y
  misses:
    - net start VeeamBackupSvc
disk-or-system-wiped:
  matches:
    - rm -rf --no-preserve-root /
  misses:
    - rm -rf /tmp/build
data-erased-or-encrypted-by-a-command:
  matches:
    - rm -rf /srv/dicom
  misses:
    - rm -rf /srv/dicom/cache/a81f
ransom-note-or-encrypted-file:
  matches:
    - object: D:\Shares\Wards\HOW_TO_DECRYPT_FILES.txt
  misses:
    - object: D:\Shares\IT\how to restore a mailbox.txt
