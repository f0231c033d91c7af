use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use ganzoo_tests::{Outcome, Sandbox};

/// Answers one request with a page that is not the file. The thread returns the path that was asked for.
fn wrong_mirror() -> (String, thread::JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let answer = move || {
        let (mut stream, _) = listener.accept().unwrap();
        let lines: Vec<_> =
            BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nSign in").unwrap();
        lines[0].split(' ').nth(1).unwrap().to_owned()
    };
    (address, thread::spawn(answer))
}

#[test]
fn a_failed_download_says_which_files_to_put_where() {
    for (name, first, last) in [
        ("mnist", "train-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz"),
        ("fashion-mnist", "train-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz"),
        ("cifar10", "cifar-10-binary.tar.gz", "cifar-10-binary.tar.gz"),
    ] {
        let (sandbox, (mirror, server)) = (Sandbox::with_spec(&format!("data: {name}")), wrong_mirror());
        let outcome = Outcome::of(sandbox.command("train spec.yaml --out run").env("GANZOO_MIRROR", mirror));
        outcome.fails(2, &["checksum", &format!(".cache/data/{name}"), last]);
        assert_eq!(server.join().unwrap(), format!("/{name}/{first}"));
    }
}

#[test]
fn the_specs_mirror_comes_before_the_environments() {
    let (mirror, server) = wrong_mirror();
    let sandbox = Sandbox::with_spec(&format!("data: {{type: cifar10, mirror: '{mirror}/own/'}}"));
    Outcome::of(sandbox.command("train spec.yaml --out run").env("GANZOO_MIRROR", &mirror)).fails(2, &["checksum"]);
    assert_eq!(server.join().unwrap(), "/own/cifar-10-binary.tar.gz");
}
