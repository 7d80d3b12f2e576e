//! Recognises the crawlers and link previews that run a page's scripts, and would be counted as visitors.

pub(super) fn is_crawler(user_agent: &str) -> bool {
    // A site's own browser tests run headless. A crawler that does so also gives its own name.
    let user_agent = user_agent.replace("HeadlessChrome", "Chrome");
    let is_allowed = |tag: &String| match tag.as_str() {
        // Our own apps and scripts use these.
        "http-library" => true,
        "social-preview" => is_browser_inside_app(&user_agent),
        _ => false,
    };
    iscrawl::crawler_info(&user_agent).is_some_and(|crawler| !crawler.tags.iter().any(is_allowed))
}

/// The browser inside a messaging app carries the same name as that app's link preview.
fn is_browser_inside_app(user_agent: &str) -> bool {
    let user_agent = user_agent.to_lowercase();
    let robot_words = ["bot/", "bot;", "bot)", "spider", "preview", "compatible;", "http"];
    user_agent.contains("applewebkit") && !robot_words.iter().any(|word| user_agent.contains(word))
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
