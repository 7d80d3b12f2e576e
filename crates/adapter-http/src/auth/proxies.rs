//! Finds the address of a visitor behind reverse proxies.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::str::FromStr;

use ipnet::IpNet;
use poem::Request;
use poem::http::HeaderName;

/// Keeps the first 64 bits of an IPv6 address.
const IPV6_PREFIX_MASK: u128 = u128::MAX << 64;
const FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");

/// Loopback and private addresses are always trusted.
#[derive(Clone, Default)]
pub struct TrustedProxies {
    pub ranges: Vec<AddressRange>,
    /// It replaces `X-Forwarded-For`, and is believed whoever has sent the request.
    pub header: Option<HeaderName>,
}

#[derive(Clone, Copy)]
pub struct AddressRange(IpNet);

impl FromStr for AddressRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        range.map(Self).map_err(|_| "expected an address or a range such as 203.0.113.0/24")
    }
}

pub(super) fn is_private(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => {
            // Carriers and Kubernetes networks use 100.64.0.0/10.
            let is_shared = matches!(address.octets(), [100, 64..128, ..]);
            address.is_loopback() || address.is_private() || address.is_link_local() || is_shared
        }
        // The network of the loopback address is the unspecified address.
        IpAddr::V6(address) => {
            address.is_loopback()
                || address.is_unspecified()
                || address.is_unique_local()
                || address.is_unicast_link_local()
        }
    }
}

/// Where a request comes from.
#[derive(Clone, Copy)]
pub(super) struct Client {
    /// Rate limits are counted under it.
    pub(super) address: IpAddr,
    /// How many entries of the header we have followed, from its end. With none, the address is the peer's.
    followed: usize,
    entries: usize,
}

impl TrustedProxies {
    pub(super) fn client(&self, request: &Request) -> Client {
        let peer =
            request.remote_addr().as_socket_addr().map_or(Ipv6Addr::UNSPECIFIED.into(), SocketAddr::ip);
        let mut client = self.follow_proxies(peer.to_canonical(), request);
        // An internet provider gives each customer a whole /64 network, so it counts as one client.
        if let IpAddr::V6(ipv6) = client.address {
            client.address = Ipv6Addr::from_bits(ipv6.to_bits() & IPV6_PREFIX_MASK).into();
        }
        client
    }

    /// Says how the address was found, without naming it.
    pub(super) fn explain(&self, Client { followed, entries, .. }: Client) -> String {
        let source = match followed {
            0 => "the connection".into(),
            _ => format!("entry {followed} from the end"),
        };
        format!("entries in {}: {entries}; the address is that of {source}", self.header_name())
    }

    fn header_name(&self) -> HeaderName {
        self.header.clone().unwrap_or(FORWARDED_FOR)
    }

    /// Each proxy appends the address from which it got the request. So we go backwards for as long as we trust the
    /// writer. What comes before that is from the client, and may be forged.
    fn follow_proxies(&self, peer: IpAddr, request: &Request) -> Client {
        let name = self.header_name();
        let lines = || request.headers().get_all(&name).iter().rev();
        let entries = || lines().flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
        let mut client = Client { address: peer, followed: 0, entries: entries().count() };
        if self.header.is_none() && !self.trusts(peer) {
            return client;
        }
        for address in entries().map_while(|entry| parse_address(entry, &name)) {
            client.address = address.to_canonical();
            client.followed += 1;
            if !self.trusts(client.address) {
                break;
            }
        }
        client
    }

    fn trusts(&self, address: IpAddr) -> bool {
        is_private(address) || self.ranges.iter().any(|AddressRange(range)| range.contains(&address))
    }
}

fn parse_address(element: &[u8], header: &HeaderName) -> Option<IpAddr> {
    let text = str::from_utf8(element).ok()?.trim();
    let parse = |text: &str| text.trim_matches(['[', ']']).parse().ok();
    // CloudFront always adds a port, and puts no brackets around an IPv6 address.
    let whole = parse(text).filter(|_| header != "cloudfront-viewer-address");
    whole.or_else(|| parse(text.rsplit_once(':')?.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn client(peer: &str, header: Option<&'static str>, lines: &[&str]) -> String {
        let ranges = vec!["203.0.113.0/24".parse().unwrap()];
        let proxies = TrustedProxies { ranges, header: header.map(HeaderName::from_static) };
        let mut request = Request::builder();
        for line in lines {
            request = request.header(header.unwrap_or("x-forwarded-for"), line.as_bytes());
        }
        proxies.follow_proxies(peer.parse().unwrap(), &request.finish()).address.to_string()
    }

    #[test]
    fn the_client_is_the_last_address_that_is_not_a_trusted_proxy() {
        for (lines, expected) in [
            (&["192.0.2.1, 192.0.2.2"][..], "192.0.2.2"),
            (&["192.0.2.1", "192.0.2.3:4711"], "192.0.2.3"),
            (&["подделка, 192.0.2.4, 203.0.113.9, 10.1.1.1"], "192.0.2.4"),
            (&["::ffff:192.0.2.5"], "192.0.2.5"),
            (&["[2001:db8::5]:443"], "2001:db8::5"),
            (&["192.168.0.7, 10.1.1.1"], "192.168.0.7"),
            (&["192.0.2.1, unknown"], "10.0.0.1"),
        ] {
            assert_eq!(client("10.0.0.1", None, lines), expected);
            assert_eq!(client("198.51.100.1", None, lines), "198.51.100.1");
        }
    }

    #[test]
    fn the_explanation_says_which_address_was_taken() {
        let proxies = TrustedProxies::default();
        let request = Request::builder().header("x-forwarded-for", "192.0.2.1, 192.0.2.2, 10.0.0.2").finish();
        let explain = |peer: &str| proxies.explain(proxies.follow_proxies(peer.parse().unwrap(), &request));
        assert_eq!(
            explain("10.0.0.1"),
            "entries in x-forwarded-for: 3; the address is that of entry 2 from the end"
        );
        assert_eq!(
            explain("198.51.100.1"),
            "entries in x-forwarded-for: 3; the address is that of the connection"
        );
    }

    #[test]
    fn a_named_header_is_read_as_its_cdn_writes_it() {
        for (header, line, expected) in [
            ("cf-connecting-ip", "2001:db8::a:b:c:d", "2001:db8::a:b:c:d"),
            ("cloudfront-viewer-address", "192.0.2.1:46532", "192.0.2.1"),
            ("cloudfront-viewer-address", "2001:db8::a:b:c:d:443", "2001:db8::a:b:c:d"),
        ] {
            assert_eq!(client("198.51.100.1", Some(header), &[line]), expected);
        }
    }
}
