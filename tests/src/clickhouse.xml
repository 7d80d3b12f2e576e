<!-- What the tests add to lab/rig/clickhouse.xml. The server answers only over TLS, and only under a path. -->
<clickhouse>
  <http_port remove="1"/>
  <https_port from_env="CLICKHOUSE_PORT"/>
  <openSSL>
    <server>
      <certificateFile>certificate.pem</certificateFile>
      <privateKeyFile>certificate.pem</privateKeyFile>
      <verificationMode>none</verificationMode>
    </server>
  </openSSL>
  <http_handlers>
    <rule>
      <url>/olap/</url>
      <handler>
        <type>dynamic_query_handler</type>
      </handler>
    </rule>
  </http_handlers>

  <!-- This keeper lives in the server's memory, so the replicas of a table are in two databases of one server. -->
  <zookeeper>
    <implementation>testkeeper</implementation>
  </zookeeper>
  <interserver_listen_host>127.0.0.1</interserver_listen_host>
  <interserver_http_host>127.0.0.1</interserver_http_host>
  <interserver_http_port from_env="CLICKHOUSE_REPLICA_PORT"/>
</clickhouse>
