<!-- Alerts for the events that wazuh-triage writes back. It knows them by this group, and never forwards them. -->
<group name="wazuh_triage,">
  <rule id="119100" level="3">
    <decoded_as>json</decoded_as>
    <location type="pcre2">^/.*/wazuh-triage-events\.json$</location>
    <field name="wazuh_triage.event" type="pcre2">.</field>
    <description>wazuh-triage: $(wazuh_triage.event)</description>
  </rule>

  <rule id="119101" level="5">
    <if_sid>119100</if_sid>
    <field name="wazuh_triage.event" type="pcre2">^incident$</field>
    <description>wazuh-triage: incident $(wazuh_triage.incident) opened</description>
    <group>triage_incident,</group>
  </rule>

  <rule id="119102" level="3">
    <if_sid>119100</if_sid>
    <field name="wazuh_triage.event" type="pcre2">^verdict$</field>
    <description>wazuh-triage: verdict $(wazuh_triage.verdict)</description>
    <group>triage_verdict,</group>
  </rule>

  <rule id="119103" level="10">
    <if_sid>119102</if_sid>
    <field name="wazuh_triage.verdict" type="pcre2">^threat$</field>
    <description>wazuh-triage: an analyst confirmed a threat</description>
    <group>triage_threat,</group>
  </rule>

  <rule id="119104" level="14">
    <if_sid>119100</if_sid>
    <field name="wazuh_triage.event" type="pcre2">^slack_down$</field>
    <description>wazuh-triage: cards have not reached Slack for $(wazuh_triage.minutes) minutes</description>
    <group>triage_health,</group>
  </rule>
</group>
