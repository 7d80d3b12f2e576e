//! Visitors without a token, who are told apart by their address.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use poem::Request;
use poem::http::HeaderName;

/// Admits them to the tracking routes.
pub struct Anonymous {
    /// The header in which the proxy in front of us writes the client's address.
    pub trusted_header: Option<HeaderName>,
}

impl Anonymous {
    pub(super) fn address(&self, request: &Request) -> IpAddr {
        let peer = request.remote_addr().as_socket_addr().map(SocketAddr::ip);
        match self.forwarded(request).or(peer).unwrap_or(Ipv6Addr::UNSPECIFIED.into()).to_canonical() {
            // One subscriber has a whole /64.
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        }
    }

    /// A proxy appends to the list, so all but its last element is the client's own claim.
    fn forwarded(&self, request: &Request) -> Option<IpAddr> {
        let line = request.headers().get_all(self.trusted_header.as_ref()?).iter().next_back()?;
        let last = str::from_utf8(line.as_bytes().rsplit(|&byte| byte == b',').next()?).ok()?.trim();
        last.parse().or_else(|_| last.parse().map(|with_port: SocketAddr| with_port.ip())).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_address_is_what_our_proxy_wrote_last() {
        let anonymous = Anonymous { trusted_header: Some(HeaderName::from_static("x-forwarded-for")) };
        for (lines, address) in [
            (&["192.0.2.1, 192.0.2.2"][..], "192.0.2.2"),
            (&["192.0.2.1", "192.0.2.3:4711"], "192.0.2.3"),
            (&["подделка, 192.0.2.4"], "192.0.2.4"),
            (&["::ffff:192.0.2.5"], "192.0.2.5"),
            (&["[2001:db8:0:1:2:3:4:5]:443"], "2001:db8:0:1::"),
        ] {
            let request = lines
                .iter()
                .fold(Request::builder(), |it, line| it.header("x-forwarded-for", line.as_bytes()));
            assert_eq!(anonymous.address(&request.finish()).to_string(), address);
        }
    }
}
