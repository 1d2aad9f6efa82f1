//! A delay line that speaks the program protocol, or misbehaves in the way that its argument names.

use std::io::{BufRead, Read, Write, stdin, stdout};

fn number(line: &str, key: &str) -> f64 {
    let rest = line.split_once(&format!("\"{key}\":")).unwrap().1;
    rest.split([',', '}']).next().unwrap().parse().unwrap()
}

fn main() {
    let mode = std::env::args().nth(1).unwrap();
    let (mut input, mut output) = (stdin().lock(), stdout().lock());
    let (mut taps, mut line, mut calls) = (Vec::new(), String::new(), 0.0f64);
    while input.read_line(&mut line).unwrap() > 0 {
        if line.contains("build") {
            eprintln!("built with gain {}", number(&line, "gain"));
            taps = vec![0.0; number(&line, "units") as usize];
        } else if line.contains("reset") {
            taps.fill(0.0);
        } else {
            let mut bytes = vec![0; 8 * number(&line, "steps") as usize];
            input.read_exact(&mut bytes).unwrap();
            let mut block: Vec<f64> =
                bytes.chunks(8).map(|bytes| f64::from_le_bytes(bytes.try_into().unwrap())).collect();
            match mode.as_str() {
                "crash" => std::process::exit(7),
                "hang" => std::thread::sleep(std::time::Duration::from_secs(60)),
                "chatter" => writeln!(output, "hello").unwrap(),
                "short" => drop(block.pop()),
                "nan" => block[0] = f64::NAN,
                "explode" => block[0] = f64::INFINITY,
                "peek" => block.rotate_left(1),
                "forget" => taps.fill(0.0),
                _ => {}
            }
            let mut reply = format!("[{}, {}]\n", block.len(), taps.len()).into_bytes();
            for value in block {
                calls += 1.0;
                taps.rotate_right(1);
                taps[0] = value + if mode == "noisy" { 1e-3 * (calls * calls).sin() } else { 0.0 };
                reply.extend(taps.iter().flat_map(|tap| tap.to_le_bytes()));
            }
            output.write_all(&reply).and_then(|()| output.flush()).unwrap();
        }
        line.clear();
    }
}
