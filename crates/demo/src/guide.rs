use crate::Cast;

/// What to try. `token` has every permission.
pub fn guide(api: &str, admin: &str, broker: &str, token: &str) -> String {
    let curl = format!("curl -s -H 'Authorization: Bearer {token}'");
    let (first, second) = (Cast::object(1), Cast::object(2));
    let (agent, investor) = (Cast::AGENT, Cast::INVESTOR);
    format!(
        "
pin-engagement is running on a private PostgreSQL and an in-process broker.
Its data is throwaway: Ctrl-C stops everything and deletes it.

  Console     {api}/console#token={token}
  Swagger UI  {api}/docs
  Metrics     {admin}/metrics
  Broker      {broker}

Read two counters. Repeat it to see them grow:
{curl} '{api}/api/internal/user-activity/property-objects/view-stats?ids={first},{second}'

Create a selection:
{curl} -H 'Content-Type: application/json' -d '{{\"name\": \"By the river\"}}' '{api}/api/selections'

See it among the agent's actions, what the agent has sent to an investor, and the funnel:
{curl} '{api}/api/internal/user-activity/users/{agent}/actions?limit=3'
{curl} '{api}/api/internal/crm/agents/{agent}/investors/{investor}/feed?limit=3'
{curl} '{api}/api/internal/dev-stats/property-objects/selections?ids={first},{second}'
"
    )
}
