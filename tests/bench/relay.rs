//! A TCP relay on loopback that delays every byte, to stand in for a distant cluster.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

/// Returns its address. It lives as long as the process.
pub fn start(upstream: String, round_trip: Duration) -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?.to_string();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            // A connection that fails here fails in the tool, which reports it.
            let _ = TcpStream::connect(&upstream).and_then(|server| {
                pump(client.try_clone()?, server.try_clone()?, round_trip / 2)?;
                pump(server, client, round_trip / 2)
            });
        }
    });
    Ok(address)
}

fn pump(mut from: TcpStream, mut to: TcpStream, delay: Duration) -> std::io::Result<()> {
    to.set_nodelay(true)?;
    let (sender, chunks) = mpsc::channel::<(Instant, Vec<u8>)>();
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer)
            && sender.send((Instant::now() + delay, buffer[..length].to_vec())).is_ok()
        {}
    });
    thread::spawn(move || {
        let _ = chunks.iter().try_for_each(|(due, chunk)| {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            to.write_all(&chunk)
        });
        to.shutdown(Shutdown::Write)
    });
    Ok(())
}
