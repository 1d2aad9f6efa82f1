use std::fs;
use std::path::Path;

use echobench_core::{Result, Split};
use echobench_tasks::text::alphabet::{self, SYMBOLS, UNKNOWN};
use echobench_tasks::text::{Corpus, TextFiles};

fn read(path: &Path) -> Result<Corpus> {
    TextFiles::find(path)?.read()
}

fn from_bytes(bytes: impl AsRef<[u8]>) -> Result<Corpus> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("corpus.txt"), bytes).unwrap();
    read(&folder.path().join("corpus.txt"))
}

/// Sixty articles of two lines, each in this wrapping.
fn articles(wrap: fn(&str, &str) -> String) -> Vec<String> {
    (0..60)
        .map(|number| wrap(&format!("Title {number}"), &format!("Café <{number}> {}end.", "word ".repeat(number + 20))))
        .collect()
}

fn plain() -> String {
    articles(|title, body| format!("{title}\n{body}\n\n")).concat()
}

#[test]
fn the_alphabet_is_printable_ascii_and_one_unknown() {
    let printable: String = (' '..='~').collect();
    assert!(alphabet::encode(&printable).into_iter().map(usize::from).eq(0..SYMBOLS - 1));
    assert_eq!(alphabet::decode(&alphabet::encode("a é\n\t€")), "a \u{fffd}\u{fffd}\u{fffd}\u{fffd}");
}

#[test]
fn every_form_of_a_corpus_gives_the_same_symbols_and_split() {
    let expected = from_bytes(plain()).unwrap();
    assert_eq!(expected.symbols(), alphabet::encode(&plain().replace("\n\n", "\n")));
    let documents = articles(|title, body| format!("<doc id=\"1\" title=\"{title}\">\n{title}\n\n{body}\n\n</doc>\n"));
    let json = articles(|title, body| {
        format!("{{\"id\": \"1\", \"text\": \"{title}\\n\\n{}\"}}\n", body.replace('é', "\\u00e9"))
    });
    let forms = [
        format!("\u{feff}{}", plain().replace('\n', "\r\n")).into_bytes(),
        plain().replace('\n', "\r").into_bytes(),
        plain().replace('\n', " \n ").into_bytes(),
        plain().trim_end().into(),
        plain().chars().map(|character| character as u8).collect(),
        documents.concat().into_bytes(),
        json.concat().into_bytes(),
    ];
    for (number, form) in forms.iter().enumerate() {
        assert!(from_bytes(form).unwrap() == expected, "form {number}");
    }

    let folder = tempfile::tempdir().unwrap();
    for (name, part) in ["AA", "AB"].into_iter().zip(documents.chunks(30)) {
        fs::create_dir(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(name).join("wiki_00"), part.concat()).unwrap();
    }
    fs::write(folder.path().join(".DS_Store"), [0; 9]).unwrap();
    assert!(read(folder.path()).unwrap() == expected);
}

#[test]
fn whole_articles_are_held_out() {
    let corpus = from_bytes(plain()).unwrap();
    let [validation, test] = [Split::Validation, Split::Test].map(|split| corpus.held_out(split));
    assert_eq!([corpus.training(), validation, test].concat(), corpus.symbols());
    assert!(alphabet::decode(validation).starts_with("Title 56") && alphabet::decode(test).starts_with("Title 58"));

    let text = String::from_utf8_lossy(echobench_data::WIKIPEDIA.bytes);
    for split in [Split::Validation, Split::Test] {
        let opening = &Corpus::embedded().held_out(split)[..100];
        assert!(text.split("\n\n").any(|article| alphabet::encode(article).starts_with(opening)));
    }
}

#[test]
fn one_long_line_is_cut_by_size() {
    let corpus = from_bytes("a€".repeat(50_000)).unwrap();
    assert_eq!(corpus.symbols()[..100_000], [alphabet::symbol('a'), UNKNOWN].repeat(50_000));
    assert_eq!(corpus.held_out(Split::Test).len(), 5000);
}

#[test]
fn an_unusable_corpus_is_named() {
    let utf16: Vec<u8> = plain().encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cause) in [
        (Vec::new(), "corpus.txt: the text corpus is empty"),
        ("<doc id=\"1\">\n\n</doc>\n".repeat(999).into(), "corpus.txt: the text corpus is empty"),
        ("Too little.".into(), "too short"),
        (utf16, "not UTF-8 text"),
    ] {
        let error = from_bytes(bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(read(tempfile::tempdir().unwrap().path()).unwrap_err().to_string().contains("is empty"));
}

#[test]
#[ignore = "needs ECHOBENCH_CORPORA"]
fn wikiextractor_output_is_read() {
    let corpus = read(&crate::corpora().join("wikipedia-2015")).unwrap();
    let text = alphabet::decode(corpus.symbols());
    assert!((19_000_000..21_000_000).contains(&corpus.symbols().len()));
    assert!(!text.contains("<doc id=") && text.contains("Anarchism\u{fffd}Anarchism is a political philosophy"));
}
