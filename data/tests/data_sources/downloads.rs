//! Downloads, from a server on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread::{self, JoinHandle};

use ganzoo_data::Published;
use ganzoo_download::{Checksum, fetch};

use crate::Scratch;
use crate::arrays::gzip;
use crate::assert_refused;

/// The digests of `abc`, from RFC 1321 and FIPS 180.
const MD5: &str = "900150983cd24fb0d6963f7d28e17f72";
const SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

fn reply(status: &str, length: usize, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n").as_bytes(), body].concat()
}

fn whole(body: &[u8]) -> Vec<u8> {
    reply("200 OK", body.len(), body)
}

/// Gives each reply once, in order. The thread returns the paths and the ranges that were asked for.
fn serve(replies: impl Into<Vec<Vec<u8>>>) -> (String, JoinHandle<Vec<String>>) {
    let (listener, replies) = (TcpListener::bind("127.0.0.1:0").unwrap(), replies.into());
    let address = format!("http://{}", listener.local_addr().unwrap());
    let answer = move |reply: Vec<u8>| {
        let (mut stream, _) = listener.accept().unwrap();
        let request: Vec<_> =
            BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        stream.write_all(&reply).unwrap();
        let range = request.iter().find_map(|line| line.strip_prefix("range: ")).unwrap_or_default();
        format!("{} {range}", request[0].split(' ').nth(1).unwrap()).trim_end().to_owned()
    };
    (address, thread::spawn(|| replies.into_iter().map(answer).collect()))
}

#[test]
fn a_file_is_fetched_once_through_a_redirect() {
    let (address, server) = serve([reply("302 Found\r\nLocation: /moved", 0, b""), whole(b"abc")]);
    let folder = Scratch::new();
    let destination = folder.path("new/file");
    fetch(&format!("{address}/file"), &destination, Checksum::Sha256(SHA256)).unwrap();
    fetch(&format!("{address}/file"), &destination, Checksum::Md5(MD5)).unwrap();
    assert_eq!(server.join().unwrap(), ["/file", "/moved"]);
    assert_eq!(fs::read(&destination).unwrap(), b"abc");

    fs::write(&destination, "abd").unwrap();
    assert_refused(fetch(&address, &destination, Checksum::Md5(MD5)), &["new/file", "damaged", MD5]);
}

#[test]
fn a_broken_download_leaves_nothing() {
    for (broken, words) in [
        (reply("200 OK", 3, b"ab"), "broke off"),
        (whole(b"<html>Sign in</html>"), "checksum"),
        (reply("404 Not Found", 0, b""), "404"),
        (Vec::new(), "cannot download"),
    ] {
        let ((address, _), folder) = (serve([broken]), Scratch::new());
        assert_refused(fetch(&address, &folder.path("file"), Checksum::Md5(MD5)), &[&address, words]);
        assert_eq!(fs::read_dir(folder.root()).unwrap().count(), 0);
    }
}

#[test]
fn a_transfer_that_breaks_off_goes_on_from_where_it_was() {
    let (start, rest) = (reply("200 OK", 3, b"a"), reply("206 Partial Content", 2, b"bc"));
    let busy = reply("503 Service Unavailable", 0, b"");
    for replies in [vec![start.clone(), rest.clone()], vec![start.clone(), busy, rest], vec![start, whole(b"abc")]] {
        let ((address, server), folder) = (serve(replies), Scratch::new());
        fetch(&address, &folder.path("file"), Checksum::Md5(MD5)).unwrap();
        assert_eq!(server.join().unwrap().last().unwrap(), "/ bytes=1-");
    }
}

#[test]
fn a_transfer_that_stalls_is_taken_up_again() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    // The first connection stays open and silent until the second has been answered.
    let server = thread::spawn(move || {
        [reply("200 OK", 3, b"ab"), reply("206 Partial Content", 1, b"c")].map(|reply| {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).count();
            stream.write_all(&reply).unwrap();
            stream
        })
    });
    fetch(&address, &Scratch::new().path("file"), Checksum::Md5(MD5)).unwrap();
    server.join().unwrap();
}

#[test]
fn a_published_set_comes_from_its_mirror_and_resumes_after_a_failure() {
    let ((mirror, server), cache) =
        (serve([whole(&gzip(b"abc")), reply("403 Forbidden", 0, b""), whole(&gzip(b"abc"))]), Scratch::new());
    let files = [("a.gz", Checksum::GunzippedMd5(MD5)), ("b.gz", Checksum::GunzippedMd5(MD5))];
    let set = Published { name: "letters", source: &format!("{mirror}/source"), files: &files };
    let get = || set.folder(cache.root(), Some(&format!("{mirror}/")));
    assert_refused(get(), &["data.mirror", &cache.path("data/letters").to_string_lossy(), "/source/", "a.gz\n  b.gz"]);
    assert_eq!(get().unwrap(), get().unwrap());
    assert_eq!(server.join().unwrap(), ["/a.gz", "/b.gz", "/b.gz"]);
    assert_eq!(fs::read(get().unwrap().join("b")).unwrap(), b"abc");
}

#[test]
fn an_archive_put_in_place_by_hand_is_checked_and_unpacked() {
    let cache = Scratch::new();
    cache.write("inner/file", "abc");
    cache.python(
        "import hashlib, os, tarfile
os.makedirs('data/set')
with tarfile.open('data/set/set.tar.gz', 'w:gz') as archive: archive.add('inner')
open('md5', 'w').write(hashlib.md5(open('data/set/set.tar.gz', 'rb').read()).hexdigest())",
    );
    let get = |md5| {
        Published { name: "set", source: "", files: &[("set.tar.gz", Checksum::Md5(md5))] }.folder(cache.root(), None)
    };
    let md5 = fs::read_to_string(cache.path("md5")).unwrap();
    assert_refused(get(MD5), &["set.tar.gz", "another file"]);
    assert_eq!(fs::read(get(&md5).unwrap().join("inner/file")).unwrap(), b"abc");
}
