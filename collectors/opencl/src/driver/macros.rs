//! Asks a driver about its macros.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{Mutex, PoisonError};

use lanescope_instrument::{BuildOptions, Macros};

use super::device::{Device, set_buffer, set_bytes};
use super::enqueue::Sizes;
use crate::Error;

impl Device {
    /// An answer costs a build, so it is kept for the process's later recordings.
    pub fn macros(&self, options: &BuildOptions, names: &[String]) -> Result<Macros, Error> {
        type Question = (usize, String, Vec<String>);
        static ANSWERS: Mutex<BTreeMap<Question, Macros>> = Mutex::new(BTreeMap::new());
        let mut answers = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match answers.entry((self.index, options.for_instrumented(), names.to_vec())) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(self.ask(options, names)?).clone(),
        })
    }

    /// Has the driver's own preprocessor spell out each macro, into a buffer.
    fn ask(&self, options: &BuildOptions, names: &[String]) -> Result<Macros, Error> {
        tracing::debug!("asking the driver about the macros {}", names.join(", "));
        let entry =
            |name| format!("#ifdef {name}\n\"{name} \" __ls_VALUE({name}) \"\\n\"\n#endif\n");
        let source = format!(
            "#define __ls_TEXT(x) #x\n#define __ls_VALUE(x) __ls_TEXT((x))\n__constant char __ls_answer[] = \"\"\n{};\n\
             __kernel void __ls_probe(__global char *out, uint room) {{\n\
             for (uint i = 0; i < sizeof __ls_answer && i < room; i++) out[i] = __ls_answer[i]; }}\n",
            names.iter().map(entry).collect::<String>()
        );
        let kernel =
            self.build(&source, &options.for_instrumented(), "__ls_probe")?.map_err(|log| {
                Error::Input(format!(
                    "it builds no kernel with the options `{}`: {log}",
                    options.for_plain()
                ))
            })?;
        let room = 1024 * (names.len() + 1);
        let answer = self.allocate(room)?;
        set_buffer(&kernel, 0, Some(&answer))?;
        set_bytes(&kernel, 1, &(room as u32).to_le_bytes())?;
        self.run(&kernel, &Sizes::ONE_ITEM, &|| {})?;
        self.view(&answer, room, |bytes: &[u8]| {
            let text =
                String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default());
            let entries = text.lines().filter_map(|line| line.strip_suffix(')')?.split_once(" ("));
            entries.map(|(name, value)| (name.to_owned(), value.trim().to_owned())).collect()
        })
    }
}

/// Opens a device, and returns a function that asks its driver for the values of macros.
pub fn driver_macros(
    choice: Option<&str>,
    options: &BuildOptions,
) -> Result<impl Fn(&[String]) -> Result<Macros, String> + Sync + use<>, Error> {
    let device = Device::open(choice)?;
    let options = options.clone();
    Ok(move |names: &[String]| device.macros(&options, names).map_err(|error| error.to_string()))
}
