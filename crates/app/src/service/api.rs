use std::sync::Arc;

use adapter_http::{Api, TokenVerifier};
use anyhow::Result;
use messaging::clock::SystemClock;
use usecases::leads::Leads;
use usecases::links::Links;
use usecases::personal_data::PersonalData;
use usecases::popularity::Popularity;
use usecases::selections::Selections;
use usecases::status::StatusReader;
use usecases::tracking::Tracker;

use super::Service;

impl Service {
    pub(super) fn api(
        &self,
        verifier: TokenVerifier,
        status_reader: Arc<StatusReader>,
        personal_data: PersonalData,
    ) -> Result<Api> {
        let database = self.store();
        let clock = Arc::new(SystemClock);
        let http = &self.settings.http;
        let selections = Selections {
            store: database.clone(),
            actions: database.clone(),
            favorites: http.favorites(self.own_tokens.clone())?,
            clock: clock.clone(),
        };
        Ok(Api {
            verifier,
            write_limit: http.rate_limit(),
            max_body_bytes: http.max_body_bytes.into(),
            idle_timeout: http.idle_timeout(),
            admits_anonymous: self.settings.tracking.anonymous_views,
            proxies: self.settings.tracking.proxies(),
            disabled_roles: self.disabled_roles.clone(),
            cors_origins: http.cors_origins.clone(),
            serves_demo_page: self.serves_demo_page,
            counters: database.clone(),
            popularity: Arc::new(Popularity {
                reader: database.clone(),
                clock: clock.clone(),
                default_calendar: self.settings.popularity.calendar().unwrap_or_default(),
                limits: self.limits.clone(),
            }),
            tracker: Arc::new(Tracker { store: database.clone(), clock, limits: self.limits.clone() }),
            user_views: database.clone(),
            feeds: database.clone(),
            dev_stats: self.installation.dev_stats().ok().map(Arc::new),
            personal_data: Arc::new(personal_data),
            status_reader,
            dead_letters: database.clone(),
            links: Arc::new(Links { selections: selections.clone(), uses: database.clone() }),
            leads: Arc::new(Leads {
                crm: database.clone(),
                selections: database.clone(),
                activity: database,
                expiry: self.settings.lead_expiry(),
                admits_anonymous: self.settings.tracking.anonymous_views,
            }),
            selections: Arc::new(selections),
        })
    }
}
