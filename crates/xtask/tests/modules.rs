//! The modules of each crate depend on each other in one direction only, so that they can be read in order.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use syn::{Item, UseTree, visit::Visit};

/// A module or an item, as the names that lead to it from the root of its crate.
type ItemPath = Vec<String>;

/// The paths that one module's file mentions, outside its tests.
#[derive(Default)]
struct Module {
    mentions: Vec<ItemPath>,
    /// The path behind each name that the file imports.
    imports: BTreeMap<String, ItemPath>,
}

impl Module {
    fn add_use(&mut self, prefix: &[String], tree: &UseTree) {
        let extended = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_use(&extended(&path.ident), &path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add_use(prefix, tree)),
            UseTree::Glob(_) => self.mentions.push(prefix.to_vec()),
            UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
                self.mentions.push(extended(ident));
                self.imports.insert(ident.to_string(), extended(ident));
            }
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentions.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }

    /// An inline module is part of its file, and may use all of it.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}

    /// The path in `pub(super)` is no dependency.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

/// Every module of a crate that has a file.
#[derive(Default)]
struct Crate(BTreeMap<ItemPath, Module>);

impl Crate {
    fn read(source: &Path) -> Self {
        let mut modules = Self::default();
        let root = ["lib.rs", "main.rs"].map(|name| source.join(name)).into_iter().find(|file| file.exists());
        modules.add(vec![], &root.expect("a crate has a root"), source);
        modules
    }

    fn add(&mut self, path: ItemPath, file: &Path, folder: &Path) {
        let syntax = syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap();
        let mut module = Module::default();
        module.visit_file(&syntax);
        for item in &syntax.items {
            if let Item::Mod(child) = item
                && child.content.is_none()
            {
                let name = child.ident.to_string();
                let child_path = [&path[..], std::slice::from_ref(&name)].concat();
                let folder = folder.join(&name);
                if ["tests", "testing"].contains(&name.as_str()) {
                    // Test code may use any module, so its file is not read.
                    self.0.insert(child_path, Module::default());
                } else if folder.join("mod.rs").exists() {
                    self.add(child_path, &folder.join("mod.rs"), &folder);
                } else {
                    self.add(child_path, &folder.with_extension("rs"), &folder);
                }
            }
        }
        self.0.insert(path, module);
    }

    /// The module that defines what a path in `from` names. It is `None` for another crate's item.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<ItemPath> {
        let mut module = from.to_vec();
        for (position, name) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => module = child,
                _ if position == 0 => return None,
                _ => {
                    return match self.0[&module].imports.get(name) {
                        Some(import) => self.resolve(&module, import),
                        None => Some(module),
                    };
                }
            }
        }
        Some(module)
    }

    /// Each import that points back up to an ancestor, and each module on a cycle among its siblings.
    fn faults(&self) -> BTreeSet<String> {
        let mut faults = BTreeSet::new();
        let mut edges = BTreeSet::new();
        for (from, module) in &self.0 {
            for to in module.mentions.iter().filter_map(|path| self.resolve(from, path)) {
                let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
                if shared == from.len() {
                    continue;
                } else if shared == to.len() {
                    faults.insert(format!("{} uses its ancestor `{}`", from.join("::"), to.join("::")));
                } else {
                    edges.insert((from[..=shared].join("::"), to[..=shared].join("::")));
                }
            }
        }
        // An edge can be on a cycle only if another leads to its start, and another leaves its end.
        while let Some(loose) = (edges.iter())
            .find(|(from, to)| {
                edges.iter().all(|edge| edge.1 != *from) || edges.iter().all(|edge| edge.0 != *to)
            })
            .cloned()
        {
            edges.remove(&loose);
        }
        faults.extend(edges.iter().map(|(from, to)| format!("{from} uses {to}, on a cycle")));
        faults
    }
}

#[test]
fn no_crate_has_a_cycle_of_modules() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut folders = vec![root.join("shared"), root.join("trainer"), root.join("web")];
    for parent in ["crates", "web"] {
        folders.extend(fs::read_dir(root.join(parent)).unwrap().map(|entry| entry.unwrap().path()));
    }
    folders.retain(|folder| folder.join("Cargo.toml").exists());
    assert!(folders.len() > 10, "{folders:?}");
    let faults_of = |folder: &Path| Crate::read(&folder.join("src")).faults();
    let mut faults = BTreeMap::from_iter(folders.iter().map(|folder| (folder, faults_of(folder))));
    faults.retain(|_, faults| !faults.is_empty());
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_cycle_is_found_through_a_folder_and_a_re_export() {
    let shell = xshell::Shell::new().unwrap();
    let folder = shell.create_temp_dir().unwrap();
    for (name, source) in [
        ("lib.rs", "mod a; mod b; mod c; pub use a::A; pub struct Root;"),
        ("a.rs", "pub struct A(crate::b::B);"),
        ("b/mod.rs", "mod inner; pub use inner::B;"),
        ("b/inner.rs", "use crate::A; pub struct B;"),
        ("c.rs", "use super::{A, Root};"),
    ] {
        shell.write_file(folder.path().join(name), source).unwrap();
    }
    let expected = ["a uses b, on a cycle", "b uses a, on a cycle", "c uses its ancestor ``"];
    assert_eq!(Vec::from_iter(Crate::read(folder.path()).faults()), expected);
}
