<!-- DICOM audit messages (PS3.15 A.5) that arrive over syslog, one a line.
     No patient field is extracted, and no UserID, which can name a patient.
     Patterns spell the angle brackets as x3c and x3e, which Wazuh's XML reader needs. -->

<decoder name="dicom-audit">
  <prematch type="pcre2">\x3cAuditMessage[\s\x3e]</prematch>
</decoder>

<!-- Wazuh tries only decoders with a program name on a line whose syslog header has one. -->
<decoder name="dicom-audit">
  <program_name type="pcre2">.</program_name>
  <prematch type="pcre2">\x3cAuditMessage[\s\x3e]</prematch>
</decoder>

<decoder name="dicom-audit-fields">
  <parent>dicom-audit</parent>
  <regex type="pcre2">\x3cEventID\s[^\x3e]*?\bcode=["']([\w-]{1,32})["']</regex>
  <order>dicom.event</order>
</decoder>

<decoder name="dicom-audit-fields">
  <parent>dicom-audit</parent>
  <regex type="pcre2">\x3cEventIdentification\s[^\x3e]*?\bEventOutcomeIndicator=["'](\d{1,2})["']</regex>
  <order>dicom.outcome</order>
</decoder>

<decoder name="dicom-audit-fields">
  <parent>dicom-audit</parent>
  <regex type="pcre2">\x3cEventIdentification\s[^\x3e]*?\bEventActionCode=["']([CRUDE])["']</regex>
  <order>dicom.action</order>
</decoder>

<decoder name="dicom-audit-fields">
  <parent>dicom-audit</parent>
  <regex type="pcre2">\x3cEventTypeCode\s[^\x3e]*?\bcode=["']([\w-]{1,32})["']</regex>
  <order>dicom.type</order>
</decoder>

<decoder name="dicom-audit-fields">
  <parent>dicom-audit</parent>
  <regex type="pcre2">\x3cActiveParticipant(?=[^\x3e]*?\sUserIsRequestor=["']true["'])[^\x3e]*?\sNetworkAccessPointID=["'](\d{1,3}(?:\.\d{1,3}){3}|[\da-fA-F]*:[\da-fA-F:]+)["']</regex>
  <order>srcip</order>
</decoder>
