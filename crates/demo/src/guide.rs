//! The text that the demo prints when it has started.

use crate::SampleIds;

pub struct Guide<'a> {
    pub api: &'a str,
    pub admin: &'a str,
    pub database_url: &'a str,
    pub broker: &'a str,
    /// It has every permission.
    pub token: &'a str,
    /// The code of the link that the demo has sent to a client.
    pub link_code: &'a str,
    /// The key of the tokens, if the demo has made it up.
    pub secret: Option<&'a str>,
}

impl Guide<'_> {
    /// The demo's addresses, and some commands to try.
    pub fn text(&self) -> String {
        let Self { api, admin, database_url, broker, token, link_code, secret } = self;
        let secret = secret.map(|secret| format!(" PIN_JWT_SECRET={secret}")).unwrap_or_default();
        let curl = r#"curl -s -H "Authorization: Bearer $TOKEN""#;
        let object = SampleIds::object(1);
        let agent = SampleIds::AGENT;
        let client = SampleIds::CLIENT;
        let selection = SampleIds::SELECTION;
        let share = SampleIds::SHARE;

        format!(
            r#"
pin-engagement is running on a private PostgreSQL and an in-process broker.
Its data is temporary: Ctrl-C stops everything and deletes it.

  Console     {api}/console#token={token}
  A property  {api}/demo#token={token}
  A selection {api}/demo/selection#code={link_code}
  Swagger UI  {api}/docs
  Metrics     {admin}/metrics
  Broker      {broker}

Open the property, and see your own visit counted.

Run this in another terminal. Then the manual's examples work there, and so does `pin-engagement status`:
  export API={api} PIN_DATABASE_URL={database_url} PIN_KAFKA_BROKERS={broker}{secret} TOKEN={token}

Read a counter and see it grow, read its viewers, and create a selection:
  {curl} "$API/api/internal/user-activity/property-objects/view-stats?ids={object}"
  {curl} "$API/api/internal/popularity/property-objects?ids={object}"
  {curl} -H 'Content-Type: application/json' -d '{{"name": "By the river"}}' "$API/api/selections"

Open the selection above, as the client who has got its link, and look at a flat. See that on the agent's card, and take the link back:
  {curl} "$API/api/internal/crm/agents/{agent}/leads/{client}"
  {curl} -X DELETE "$API/api/selections/{selection}/shares/{share}/link"
"#
        )
    }
}
