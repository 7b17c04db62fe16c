//! One package file, opened: its summary, its tables, and the names and paths in them.

use std::borrow::Cow;

use super::compression;
use super::cursor::Cursor;
use super::error::{Fault, Located, PackageError, Versions};
use super::findings::{Findings, LayoutHints};
use super::layout::Layout;
use super::summary::Summary;
use super::summary_search::find_summary;
use super::tables::{Export, ExportId, Name, ObjectRef, Tables};
use crate::base::text::same;

#[derive(Debug)]
pub struct Package {
    pub(super) file: String,
    pub(super) name: String,
    pub summary: Summary,
    pub(super) tables: Tables,
    /// The file with its chunks unpacked, which all offsets refer to.
    pub(super) image: Vec<u8>,
    /// The one that was given, with the differences of `findings`.
    pub(super) layout: Layout,
    /// What the reader had to work out.
    pub findings: Findings,
    /// Says so, if it was anything.
    remark: Option<Fault>,
}

impl Package {
    /// `file` is the path that errors show; its base name is the package's name.
    pub fn parse(
        file: &str,
        bytes: Vec<u8>,
        layout: &Layout,
        hints: &LayoutHints,
    ) -> Result<Self, PackageError> {
        let bytes = compression::unwrap_whole_file(bytes)
            .map_err(|error| error.within(file, None, None))?;
        let versions = Summary::versions_in(&bytes);
        Self::open(file, bytes, layout, hints).map_err(|error| error.within(file, None, versions))
    }

    fn open(
        file: &str,
        bytes: Vec<u8>,
        layout: &Layout,
        hints: &LayoutHints,
    ) -> Result<Self, Located> {
        let mut findings = Findings::default();
        let summary = find_summary(&bytes, layout, hints, &mut findings)?;
        let image = compression::plain_image(bytes, &summary)?;
        let tables = Tables::read(&image, &summary, layout, &mut findings)?;
        let base = file.rsplit(['/', '\\']).next().unwrap_or(file);
        let name = base.rsplit_once('.').map_or(base, |(stem, _)| stem).to_owned();
        let mut package = Self {
            file: file.into(),
            name,
            summary,
            tables,
            image,
            layout: layout.clone(),
            findings: Findings::default(),
            remark: None,
        };
        package.search_field_layouts(&hints.earlier, &mut findings);
        package.layout = layout.with(&findings.differences());
        package.remark = findings.remark(layout);
        package.findings = findings;
        Ok(package)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn exports(&self) -> impl Iterator<Item = ExportId> + use<> {
        (0..self.tables.exports.len() as u32).map(ExportId)
    }

    /// The packages that this one imports from, in table order.
    pub fn imported_packages(&self) -> Vec<String> {
        let outermost = self.tables.imports.iter().filter(|import| import.outer == ObjectRef::None);
        let names = outermost.map(|import| self.text(import.name).into_owned());
        names.filter(|name| !same(name, &self.name)).collect()
    }

    /// What is odd about the file as a whole, though it could be read.
    pub fn warnings(&self) -> Vec<PackageError> {
        let layout = self.remark.clone().map(|remark| remark.at(0));
        let warnings = self.tables.warnings.iter().cloned().chain(layout);
        warnings.map(|warning| warning.within(&self.file, None, None)).collect()
    }

    /// Reads a name of this package's table.
    pub fn read_name(&self, cursor: &mut Cursor) -> Result<String, Located> {
        Ok(self.text(cursor.name(&self.summary)?).into_owned())
    }

    /// Reads a reference, and returns its path, which is empty for none.
    pub fn read_path(&self, cursor: &mut Cursor) -> Result<String, Located> {
        Ok(self.path_of(cursor.reference(&self.summary)?))
    }

    /// Reads a reference, and returns the name of that object's class.
    pub fn read_class_of(&self, cursor: &mut Cursor) -> Result<String, Located> {
        Ok(match cursor.reference(&self.summary)? {
            ObjectRef::None => String::new(),
            ObjectRef::Export(id) => self.class_name(id).into(),
            ObjectRef::Import(position) => {
                self.text(self.tables.imports[position as usize].class).into()
            }
        })
    }

    /// `Engine.Actor.Role`
    pub fn path(&self, id: ExportId) -> String {
        self.path_of(ObjectRef::Export(id))
    }

    pub fn class_path(&self, id: ExportId) -> String {
        self.path_of(self.export(id).class)
    }

    /// The path of the object whose values this one has, where it stores none. Empty for none.
    pub fn archetype_path(&self, id: ExportId) -> String {
        self.path_of(self.export(id).archetype)
    }

    /// `Function` or `PathNode`: the name of the export's class, without its package.
    pub fn class_name(&self, id: ExportId) -> Cow<'_, str> {
        let class = self.tables.name_and_outer(self.export(id).class);
        class.map_or(Cow::Borrowed("Class"), |(name, _)| self.text(name))
    }

    pub(super) fn export(&self, id: ExportId) -> &Export {
        &self.tables.exports[id.0 as usize]
    }

    pub(super) fn object_name(&self, id: ExportId) -> Cow<'_, str> {
        self.text(self.export(id).name)
    }

    pub(super) fn text(&self, name: Name) -> Cow<'_, str> {
        let stem = &self.tables.names[name.index as usize];
        match name.number {
            0 => Cow::Borrowed(stem),
            number => Cow::Owned(format!("{stem}_{}", number - 1)),
        }
    }

    /// Empty for none.
    pub(super) fn path_of(&self, reference: ObjectRef) -> String {
        let chain: Vec<_> = self.tables.outwards(reference).collect();
        let mut parts: Vec<_> = chain.iter().map(|&(_, name)| self.text(name)).collect();
        if let Some(&(ObjectRef::Export(outermost), _)) = chain.last()
            && !self.export(outermost).is_forced_in()
        {
            parts.push(Cow::Borrowed(&self.name));
        }
        parts.reverse();
        parts.join(".")
    }

    pub(super) fn blame(&self, id: ExportId, error: Located) -> PackageError {
        let Summary { version, licensee, .. } = self.summary;
        error.within(&self.file, Some(self.path(id)), Some(Versions { version, licensee }))
    }

    pub(super) fn complain(&self, id: ExportId, fault: Fault) -> PackageError {
        self.blame(id, fault.at(self.export(id).data.start))
    }
}
