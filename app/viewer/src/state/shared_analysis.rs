//! A run's analysis, which the views and the history would otherwise each work out.

use std::sync::{Arc, Mutex, PoisonError};

use lanescope_analysis::{Analysis, Model};
use lanescope_trace::Launch;

#[derive(Clone, Default)]
pub struct SharedAnalysis(Arc<Mutex<Option<Arc<Analysis>>>>);

impl SharedAnalysis {
    /// It waits if another thread is at work. Every `launch` must have the same steps, as a run has
    /// before and after it is verified.
    pub fn get(&self, launch: &Arc<Launch>, model: &Arc<Model>) -> Arc<Analysis> {
        let mut held = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let analysis = match &*held {
            Some(own) if Arc::ptr_eq(&own.launch, launch) && Arc::ptr_eq(&own.model, model) => {
                return own.clone();
            }
            Some(own) => own.of_same_steps(launch.clone(), model.clone()),
            None => Analysis::new(launch.clone(), model.clone()),
        };
        held.insert(Arc::new(analysis)).clone()
    }
}
