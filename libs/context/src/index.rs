//! Which identifiers each file mentions, defines and imports. The text itself is not kept.

use foldhash::HashMap;

use crate::kind::{Kind, module_name};
use crate::line::{definition, identifiers, is_import};

/// Enough to tell what a data file is about.
const OTHER_BYTES_MAX: usize = 16 << 10;

/// A position in [`Index::files`].
pub(crate) type FileId = usize;
/// A position in [`Index::words`].
pub(crate) type WordId = usize;

#[derive(Default)]
pub(crate) struct Index {
    pub files: Vec<File>,
    pub words: Vec<Word>,
    ids: HashMap<Box<str>, WordId>,
}

pub(crate) struct File {
    pub path: String,
    pub kind: Kind,
    /// One for each distinct identifier.
    pub mentions: Vec<Mention>,
    pub name_words: Vec<WordId>,
    pub folder_words: Vec<WordId>,
    /// How many identifiers it has, repeats included.
    pub length: usize,
}

pub(crate) struct Mention {
    pub word: WordId,
    pub count: u32,
    pub is_defined: bool,
    pub is_imported: bool,
}

pub(crate) struct Word {
    pub text: Box<str>,
    /// How many files mention it.
    pub files: usize,
    /// Its latest mention, which spares a map for each file.
    latest: Option<(FileId, usize)>,
}

impl Index {
    /// Leaves out a file not worth showing, and a document that `task` already quotes in full.
    pub(crate) fn add(&mut self, path: &str, text: &str, task: &str) {
        let Some(kind) = Kind::of(path).filter(|kind| kind.admits(text)) else {
            return;
        };
        if kind == Kind::Doc && text.trim().contains('\n') && task.contains(text.trim()) {
            return;
        }
        let folders = path.rsplit_once('/').map_or("", |(folders, _)| folders);
        let mut intern = |text| identifiers(text).map(|word| self.intern(word)).collect();
        let mut file = File {
            path: path.to_owned(),
            kind,
            mentions: Vec::new(),
            name_words: intern(module_name(path)),
            folder_words: intern(folders),
            length: 0,
        };
        let text = match kind {
            Kind::Other => &text[..text.floor_char_boundary(OTHER_BYTES_MAX)],
            _ => text,
        };
        for line in text.lines() {
            self.add_line(&mut file, line);
        }
        self.files.push(file);
    }

    fn add_line(&mut self, file: &mut File, line: &str) {
        let is_source = matches!(file.kind, Kind::Code | Kind::Test);
        let is_imported = is_source && is_import(line);
        let defined = match is_source && !is_imported {
            true => definition(line),
            false => None,
        };
        let is_heading = file.kind == Kind::Doc && line.starts_with('#');
        for identifier in identifiers(line) {
            let mention = self.mention(file, identifier);
            mention.count += 1;
            mention.is_defined |= is_heading || defined == Some(identifier);
            mention.is_imported |= is_imported;
            file.length += 1;
        }
    }

    fn mention<'a>(&mut self, file: &'a mut File, identifier: &str) -> &'a mut Mention {
        let (file_id, id) = (self.files.len(), self.intern(identifier));
        let word = &mut self.words[id];
        if let Some((latest_file, position)) = word.latest
            && latest_file == file_id
        {
            return &mut file.mentions[position];
        }
        word.files += 1;
        word.latest = Some((file_id, file.mentions.len()));
        file.mentions.push_mut(Mention {
            word: id,
            count: 0,
            is_defined: false,
            is_imported: false,
        })
    }

    fn intern(&mut self, identifier: &str) -> WordId {
        if let Some(id) = self.id(identifier) {
            return id;
        }
        let id = self.words.len();
        self.ids.insert(identifier.into(), id);
        self.words.push(Word {
            text: identifier.into(),
            files: 0,
            latest: None,
        });
        id
    }

    pub(crate) fn id(&self, identifier: &str) -> Option<WordId> {
        self.ids.get(identifier).copied()
    }

    /// 1 for something found in one file, falling towards 0 for something found in all.
    pub(crate) fn rarity(&self, files: usize) -> f32 {
        let all = self.files.len().max(1) as f32;
        (1.0 + all / files.max(1) as f32).ln() / (1.0 + all).ln()
    }
}
