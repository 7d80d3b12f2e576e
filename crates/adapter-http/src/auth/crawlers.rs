//! Recognises the crawlers and link previews that run a page's scripts, and would be counted as visitors.

/// Crawlers describe themselves with these, and browsers do not.
const ROBOT_WORDS: [&str; 10] =
    ["bot/", "bot;", "bot)", "bot-", "robot", "spider", "preview", "compatible;", "http", ".com"];

pub(super) fn is_crawler(user_agent: &str) -> bool {
    // A site's own browser tests run headless. A crawler that does so also gives its own name.
    let user_agent = user_agent.replace("HeadlessChrome", "Chrome");
    let Some(crawler) = iscrawl::crawler_info(&user_agent) else { return false };
    let has_tag = |wanted: &str| crawler.tags.iter().any(|tag| tag == wanted);
    // Our own apps and scripts use these.
    if has_tag("http-library") {
        return false;
    }
    // The browser inside a messaging app carries the same name as that app's link preview.
    let may_be_namesake = has_tag("social-preview") || is_only_in_other_names(&crawler.pattern, &user_agent);
    !(may_be_namesake && looks_like_browser(&user_agent))
}

/// Some crawlers are listed by one plain word. It may be part of a longer one, as `Sogou` is of `SogouMobileBrowser`. Or it
/// may be a phone's model, such as `HTC Butterfly`, which Android's browsers and apps give in brackets.
fn is_only_in_other_names(pattern: &str, user_agent: &str) -> bool {
    let word = pattern.trim_end_matches(r"\/");
    let is_in_other_name = |(start, _): (usize, &str)| {
        let before = &user_agent[..start];
        let after = &user_agent[start + word.len()..];
        let is_in_brackets = before.matches('(').count() > before.matches(')').count();
        before.ends_with(char::is_alphanumeric)
            || after.starts_with(char::is_alphabetic)
            || (is_in_brackets && user_agent.contains("Android"))
    };
    word.chars().all(char::is_alphanumeric) && user_agent.match_indices(word).all(is_in_other_name)
}

fn looks_like_browser(user_agent: &str) -> bool {
    // Cubot makes phones.
    let user_agent = user_agent.to_lowercase().replace("cubot", "");
    let has_engine = user_agent.contains("applewebkit") || user_agent.starts_with("dalvik/");
    has_engine && !ROBOT_WORDS.iter().any(|word| user_agent.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHROME: &str = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/122.0.0.0";

    #[test]
    fn search_engines_and_link_previews_are_crawlers() {
        for user_agent in [
            &format!("Mozilla/5.0 (Linux; Android 6.0.1; Nexus 5X) {CHROME} (compatible; Googlebot/2.1)"),
            &format!(
                "Mozilla/5.0 (compatible; YandexRenderResourcesBot/1.0; +http://yandex.com/bots) {CHROME}"
            ),
            "Mozilla/5.0 (compatible; YandexBot/3.0; +http://yandex.com/bots)",
            "Mozilla/5.0 (compatible; YandexMobileBot/3.0; +http://yandex.com/bots)",
            "Mozilla/5.0 (X11; Linux x86_64) HeadlessChrome/116.0.0.0 (compatible; bingbot/2.0)",
            "Mozilla/5.0 (compatible; Baiduspider-render/2.0; +http://www.baidu.com/search/spider.html)",
            "Mozilla/5.0 (Macintosh) Version/17.4 Safari/605.1.15 (Applebot/0.1; +http://www.apple.com/go/applebot)",
            "Mozilla/5.0 (compatible; AhrefsBot/7.0; +http://ahrefs.com/robot/)",
            "Mozilla/5.0 (compatible; GPTBot/1.2; +https://openai.com/gptbot)",
            "Sogou web spider/4.0(+http://www.sogou.com/docs/help/webmasters.htm#07)",
            &format!("Mozilla/5.0 (Linux; Android 8.0; Pixel 2 Build/OPD3; Storebot-Google/1.0) {CHROME}"),
            &format!("Mozilla/5.0 (Linux; Android 5.1; O+ Sonic) {CHROME} (compatible; Googlebot/2.1)"),
            &format!("Mozilla/5.0 (Linux; Android 11; moto g power (2022)) {CHROME} Chrome-Lighthouse"),
            &format!("Mozilla/5.0 (Windows NT 6.1) {CHROME} GotSiteMonitor.com"),
            "TelegramBot (like TwitterBot)",
            "WhatsApp/2.23.20.0 A",
            "facebookexternalhit/1.1 (+http://www.facebook.com/externalhit_uatext.php)",
            "Mozilla/5.0 (Macintosh) AppleWebKit/601.2.4 Safari/601.2.4 facebookexternalhit/1.1 Facebot Twitterbot/1.0",
            "Mozilla/5.0 (Windows NT 6.1; WOW64) SkypeUriPreview Preview/0.5",
        ] {
            assert!(is_crawler(user_agent), "{user_agent}");
        }
    }

    #[test]
    fn people_and_our_own_programs_are_not() {
        for user_agent in [
            &format!("Mozilla/5.0 (Linux; Android 10; CUBOT X30) {CHROME} Mobile Safari/537.36"),
            &format!("Mozilla/5.0 (Windows NT 10.0; Win64; x64) {CHROME} YaBrowser/24.4.0.0 Safari/537.36"),
            &format!(
                "Mozilla/5.0 (Linux; Android 12) {CHROME} YaApp_Android/23.34.1 YaSearchBrowser/23.34.1"
            ),
            &format!("Mozilla/5.0 (Linux; Android 9) {CHROME} YandexSearch/7.52 YandexSearchWebView/7.52"),
            &format!("Mozilla/5.0 (Linux; Android 13; wv) {CHROME} Viber/20.1"),
            &format!("Mozilla/5.0 (Linux; Android 13; CUBOT; wv) {CHROME} Viber/20.1"),
            &format!(
                "Mozilla/5.0 (Linux; Android 10; TLA001; wv) {CHROME} SogouMSE,SogouMobileBrowser/6.1.5"
            ),
            &format!("Mozilla/5.0 (Linux; Android 10; SM-G965U; wv) {CHROME} DaumApps/6.9.27"),
            &format!("Mozilla/5.0 (Linux; Android 4.4.2; ViewSonic V500 Build/KVT49L) {CHROME}"),
            &format!("Mozilla/5.0 (Linux; Android 4.2.2; HTC Butterfly Build/JDQ39) {CHROME}"),
            &format!("Mozilla/5.0 (Linux; Android 8.0.0; Expanse) {CHROME}"),
            "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) HeadlessChrome/120.0.0.0",
            "Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0",
            "Pin/12 CFNetwork/1490.0.4 Darwin/23.2.0",
            &format!(
                "Mozilla/5.0 (Linux; Android 13; K) {CHROME} Telegram-Android/11.2 (HTC Butterfly 3; Android 13)"
            ),
            "Dalvik/2.1.0 (Linux; U; Android 10; ViewSonic V500 Build/QP1A)",
            &format!("Mozilla/5.0 (Linux; Android 10; K) {CHROME} baiduboxapp/A95B2008/1"),
            "okhttp/4.12.0",
            "curl/8.5.0",
            "python-requests/2.32.3",
            "",
        ] {
            assert!(!is_crawler(user_agent), "{user_agent}");
        }
    }
}
