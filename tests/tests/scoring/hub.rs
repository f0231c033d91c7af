//! The model hub and proxies, against servers on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use ganzoo_tests::{Outcome, Sandbox};

use crate::write_images;

const COMMIT: &str = "ed25f3a31f01632728cabb09d1542f84ab7b0056";
const EVAL: &str = "eval --real images/dark --fake images/light";

/// Answers a few requests with this status and a wrong file, and passes each request's head on.
fn serve(status: &'static str) -> (String, Receiver<String>) {
    let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten().take(10) {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
            let body = if head[0].starts_with("HEAD") { "" } else { "no" };
            let _ = sender.send(head.join("\n"));
            let headers = format!("Connection: close\r\nContent-Length: 2\r\nETag: \"abc\"\r\nX-Repo-Commit: {COMMIT}");
            let _ = write!(stream, "HTTP/1.1 {status}\r\n{headers}\r\n\r\n{body}");
        }
    });
    (address, requests)
}

#[test]
fn the_hubs_variables_are_honoured_and_a_wrong_file_is_refused() {
    let (sandbox, (mirror, requests)) = (Sandbox::default(), serve("200 OK"));
    write_images(&sandbox, "images", 5, 60.0);
    let eval = |offline: &str| {
        let mut command = sandbox.command(EVAL);
        command
            .env("HF_ENDPOINT", &mirror)
            .env("NO_PROXY", "127.0.0.1")
            .env("HF_TOKEN", "made-up")
            .env_remove("HF_HUB_CACHE");
        Outcome::of(command.env("HF_HOME", sandbox.path("home")).env("HF_HUB_OFFLINE", offline))
    };
    eval("1").fails(2, &["HF_HUB_OFFLINE"]);
    assert!(requests.try_recv().is_err());

    eval("0").fails(2, &["checksum", "home/hub/models--facebook--dinov2-small"]);
    let request = requests.try_iter().last().unwrap();
    assert!(
        request.starts_with(&format!("GET /facebook/dinov2-small/resolve/{COMMIT}/model.safetensors")),
        "{request}"
    );
    assert!(request.contains("Bearer made-up"), "{request}");
}

#[test]
fn a_schemes_own_proxy_goes_before_all_proxy() {
    let sandbox = Sandbox::with_spec("data: mnist");
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (scheme, variable, start) in
        [("https", "HTTPS_PROXY", "CONNECT"), ("https", "https_proxy", "CONNECT"), ("http", "http_proxy", "GET")]
    {
        let (proxy, requests) = serve("403 Forbidden");
        let mut command = sandbox.command(&format!("check spec.yaml --set data.mirror={scheme}://{closed}"));
        command.env_clear().env("GANZOO_CACHE", sandbox.path(".cache"));
        Outcome::of(command.env("ALL_PROXY", format!("socks5://{closed}")).env(variable, proxy))
            .fails(2, &["cannot download"]);
        assert!(requests.try_recv().unwrap().starts_with(start), "{variable}");
    }
}
