"""Commands of real tools, with {} where each takes a password, and seeded passwords made of everyday words."""

import random
import re

from triage.privacy.allow_lists import allow_list

COMMANDS = r"""
ldapsearch -x -w {}
ldapmodify -D cn=admin -w {} -f a.ldif
mysql -u root -p{}
mysql --password={} db
mysqldump -p{} --all-databases
mysqladmin password {}
PGPASSWORD={} psql -h 10.0.0.5
psql -c "alter user admin with password '{}'"
mysql -e "create user a identified by '{}'"
sqlcmd -S db1 -U sa -P {}
sqlcmd -U sa -Z {}
osql -U sa -P {}
bcp t out t.dat -P {}
sqlplus system/{}@orcl
mongo -p {}
mongodump --password {}
redis-cli -a {}
redis-cli auth {}
influx -password {}
sshpass -p {} ssh 10.0.0.5
ssh-keygen -N {} -f key
plink -pw {} 10.0.0.5
pscp -pw {} a b
curl -u admin:{} http://10.0.0.5
curl -H "Authorization: Bearer {}" http://10.0.0.5
curl -H 'X-Api-Key: {}' http://10.0.0.5
curl -d password={} http://10.0.0.5
curl ftp://admin:{}@10.0.0.5/a
wget --http-password={} http://10.0.0.5
lftp -u admin,{} 10.0.0.5
git clone https://admin:{}@10.0.0.5/a.git
smbclient -U admin%{} //10.0.0.5/c$
net ads join -U admin%"{} {}"
curl -u admin:'{} {}' http://10.0.0.5
synctool -k "(a){}"
synctool -k 'a&{}' -v
net user helpdesk2 "a;{}"
sudo synctool -k "a|{}"
/var/ossec/bin/agent-auth -P {}
smbclient //10.0.0.5/c$ {}
rpcclient -U admin%{} 10.0.0.5
mount -t cifs -o username=a,password={} //10.0.0.5/a /mnt
net use \\10.0.0.5\c$ {} /user:admin
net use Z: \\10.0.0.5\c$ /user:admin {}
net user helpdesk2 {} /add
net user administrator {}
psexec \\10.0.0.5 -u admin -p {} cmd
schtasks /create /tn a /tr cmd /ru admin /rp {}
sc config a obj= admin password= {}
wmic /node:10.0.0.5 /user:admin /password:{} process list
cmdkey /add:a /user:admin /pass:{}
winrs -r:10.0.0.5 -u:admin -p:{} cmd
netdom join a /ud:admin /pd:{}
dsadd user cn=a -pwd {}
certutil -p {} -exportPFX a.pfx
reg add HKLM\Software /v DefaultPassword /t REG_SZ /d {}
netsh wlan set hostednetwork key={}
manage-bde -unlock d: -rp {}
powershell -c "ConvertTo-SecureString '{}' -AsPlainText -Force"
powershell $p = "{}"; New-LocalUser a -Password $p
powershell New-Object System.Net.NetworkCredential('admin','{}')
powershell "{}" | ConvertTo-SecureString -AsPlainText
Rubeus.exe asktgt /user:admin /password:{}
7z a -p{} a.7z
rar a -hp{} a.rar
zip -P {} a.zip
unzip -P {} a.zip
openssl enc -aes256 -k {}
openssl pkcs12 -passin pass:{}
gpg --passphrase {} -c a
keytool -storepass {}
htpasswd -b /etc/a admin {}
echo {} | sudo -S id
echo "admin:{}" | chpasswd
printf '{}' | su
sudo -S id <<< {}
useradd -p {} helpdesk2
snmpwalk -v2c -c {} 10.0.0.5
snmpget -v3 -A {} -X {} 10.0.0.5
ipmitool -U admin -P {} power off
ipmitool user set password 2 {}
docker login -u admin -p {}
docker run -e DB_PW={} a
kubectl create secret generic a --from-literal=a={}
kubectl --token {} get pods
aws configure set aws_secret_access_key {}
az login -u a -p {}
vault login {}
xfreerdp /u:admin /p:{} /v:10.0.0.5
rdesktop -p {} 10.0.0.5
nmcli dev wifi connect a password {}
wpa_passphrase a {}
rabbitmqctl add_user admin {}
mosquitto_pub -P {}
evil-winrm -i 10.0.0.5 -u admin -p {}
hydra -l admin -p {} ssh://10.0.0.5
secretsdump.py hosp/admin:{}@10.0.0.5
storescu --password {} 10.0.0.5 104
export API_TOKEN={}
set DBPW={}
sudo -u postgres backuptool -k {}
cmd /c synctool.exe /x {}
bash -c "synctool -k {}"
schtasks /create /tn a /tr "synctool -k {}"
username admin secret 0 {}
snmp-server community {} rw
tacacs-server key {}
docker run -e ADMIN={} app
netsh ras set user a {}
bitsadmin /setcredentials job server ntlm admin {}
cscript join.vbs admin {}
bash install.sh {}
Set-Content pw.txt {}
cat <<EOF {} EOF
""".strip().splitlines()

_JOINERS = ("_", "-", ".", "", "!", "@", "#", "/", ":", "+")


def passwords(seed, command, count):
    """Half are one word that commands often hold, and half are several everyday words. None has a word of `command`."""
    chance = random.Random(f"{seed} {command}")

    def usable(*lists):
        words = sorted(word for name in lists for word in allow_list(name) if re.fullmatch("[a-z]{5,10}", word))
        return [word for word in words if word not in f"{command} withheld".lower()]

    listed, everyday = usable("command_words", "programs", "system_names"), usable("everyday_words")
    for number in range(count):
        case = chance.choice((str.lower, str.title, str.upper))
        words = [chance.choice(listed)] if number % 2 else chance.sample(chance.choice((listed, everyday)), 2)
        yield chance.choice(_JOINERS).join(map(case, words)) + chance.choice(("", "", "1", "!")), words
