//! Recognises the crawlers and link previews that run a page's scripts, and would be counted as visitors.

/// A browser has none of these, except in the name of a phone.
const ROBOT_WORDS: [&str; 8] = ["bot/", "bot;", "bot)", "spider", "preview", "compatible;", "http", "@"];

pub(super) fn is_crawler(user_agent: &str) -> bool {
    // A site's own browser tests run headless. A crawler that does so also gives its own name.
    let user_agent = without_phone_model(user_agent).replace("HeadlessChrome", "Chrome");
    let Some(crawler) = iscrawl::crawler_info(&user_agent) else { return false };
    let has_tag = |wanted: &str| crawler.tags.iter().any(|tag| tag == wanted);
    // Our own apps and scripts use these.
    if has_tag("http-library") {
        return false;
    }
    // The browser inside a messaging app carries the same name as that app's link preview.
    let may_be_namesake = has_tag("social-preview") || is_only_inside_words(&crawler.pattern, &user_agent);
    !(may_be_namesake && looks_like_browser(&user_agent))
}

/// Phones are called anything, such as `Sonic`, `Butterfly` or `Cubot`. Android gives the model after its version.
fn without_phone_model(user_agent: &str) -> String {
    let parts = || {
        let (platform, products) = user_agent.split_once(") AppleWebKit")?;
        let (before, version_and_model) = platform.split_once("Android ")?;
        let build = version_and_model.split_once("Build/").map_or("", |(_model, build)| build);
        let has_crawler_comment =
            version_and_model.contains("compatible;") || version_and_model.contains("http");
        (!has_crawler_comment).then(|| format!("{before}Android; {build}) AppleWebKit{products}"))
    };
    parts().unwrap_or_else(|| user_agent.into())
}

/// Whether the name is found only as a part of longer words, as `Sogou` is in `SogouMobileBrowser`. The pattern is a
/// regular expression, but those that are short enough for this mistake are plain text.
fn is_only_inside_words(pattern: &str, user_agent: &str) -> bool {
    let name = pattern.replace('\\', "");
    let is_inside_word = |(start, _): (usize, &str)| {
        let before = &user_agent[..start];
        let after = &user_agent[start + name.len()..];
        (before.ends_with(char::is_alphanumeric) && name.starts_with(char::is_alphanumeric))
            || (name.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphabetic))
    };
    user_agent.contains(&name) && user_agent.match_indices(&name).all(is_inside_word)
}

fn looks_like_browser(user_agent: &str) -> bool {
    let user_agent = user_agent.to_lowercase();
    user_agent.contains("applewebkit") && !ROBOT_WORDS.iter().any(|word| user_agent.contains(word))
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
            "okhttp/4.12.0",
            "curl/8.5.0",
            "python-requests/2.32.3",
            "",
        ] {
            assert!(!is_crawler(user_agent), "{user_agent}");
        }
    }
}
