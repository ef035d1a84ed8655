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
ransom-note:
  matches:
    - object: D:\Shares\Wards\HOW_TO_DECRYPT_FILES.txt
    - object: /srv/records/all_files_are_encrypted.html
  misses:
    - object: D:\Shares\IT\how to restore your files.txt
encrypted-file-or-a-note-on-recovering-files:
  matches:
    - object: D:\Shares\Wards\Restore-My-Files.txt
    - object: D:\Shares\Wards\rota.xlsx.lockbit
  misses:
    - object: D:\Shares\IT\how to restore a mailbox.txt
