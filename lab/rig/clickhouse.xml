<!-- The configuration of a temporary ClickHouse server. Its paths start in the server's folder. -->
<clickhouse>
  <listen_host>127.0.0.1</listen_host>
  <http_port from_env="CLICKHOUSE_PORT"/>
  <path from_env="CLICKHOUSE_DATA"/>
  <logger>
    <level>warning</level>
    <console>1</console>
  </logger>
  <query_log>
    <database>system</database>
    <table>query_log</table>
  </query_log>
  <send_crash_reports>
    <enabled>false</enabled>
  </send_crash_reports>
  <mlock_executable>false</mlock_executable>
  <background_schedule_pool_size>16</background_schedule_pool_size>

  <user_directories>
    <users_xml>
      <path>config.xml</path>
    </users_xml>
    <local_directory>
      <path>./access/</path>
    </local_directory>
  </user_directories>
  <!-- The packages of ClickHouse set this too. -->
  <access_control_improvements>
    <select_from_system_db_requires_grant>true</select_from_system_db_requires_grant>
  </access_control_improvements>
  <profiles>
    <default/>
  </profiles>
  <users>
    <default>
      <password/>
      <access_management>1</access_management>
    </default>
  </users>
</clickhouse>
