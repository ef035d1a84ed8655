<!-- Every rule drops the raw message, which names patients. Wazuh tries siblings from the highest level down. -->
<group name="dicom,">
  <rule id="119000" level="0">
    <decoded_as>dicom-audit</decoded_as>
    <options>no_full_log</options>
    <description>DICOM audit message</description>
  </rule>

  <rule id="119001" level="7">
    <if_sid>119000</if_sid>
    <field name="dicom.event" type="pcre2">^110113$</field>
    <options>no_full_log</options>
    <description>DICOM audit: security alert</description>
    <group>dicom_security_alert,hipaa_164.312.b,</group>
  </rule>

  <rule id="119002" level="10">
    <if_sid>119000</if_sid>
    <field name="dicom.event" type="pcre2">^110113$</field>
    <field name="dicom.type" type="pcre2">^1101(28|29|30|31|35|36|37)$</field>
    <options>no_full_log</options>
    <description>DICOM audit: configuration changed</description>
    <group>dicom_config_changed,config_changed,hipaa_164.312.b,</group>
  </rule>

  <rule id="119003" level="8">
    <if_sid>119000</if_sid>
    <field name="dicom.type" type="pcre2">^110126$</field>
    <field name="dicom.outcome" type="pcre2">^[1-9]</field>
    <options>no_full_log</options>
    <description>DICOM audit: node authentication failed</description>
    <group>authentication_failed,hipaa_164.312.d,</group>
  </rule>

  <rule id="119004" level="5">
    <if_sid>119000</if_sid>
    <field name="dicom.event" type="pcre2">^110106$</field>
    <options>no_full_log</options>
    <description>DICOM audit: data exported</description>
    <group>dicom_export,hipaa_164.312.b,</group>
  </rule>

  <rule id="119005" level="5">
    <if_sid>119000</if_sid>
    <field name="dicom.event" type="pcre2">^11010[35]$</field>
    <field name="dicom.action" type="pcre2">^D$</field>
    <options>no_full_log</options>
    <description>DICOM audit: study deleted</description>
    <group>dicom_deletion,hipaa_164.312.c.1,</group>
  </rule>

  <rule id="119006" level="5">
    <if_sid>119000</if_sid>
    <field name="dicom.event" type="pcre2">^1101(14|22)$</field>
    <field name="dicom.outcome" type="pcre2">^[1-9]</field>
    <options>no_full_log</options>
    <description>DICOM audit: user authentication failed</description>
    <group>authentication_failed,hipaa_164.312.d,</group>
  </rule>
</group>
