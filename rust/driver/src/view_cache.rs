//! The driver's objects for the views of one buffer.
//!
//! NVIDIA's driver crashes if a sub-buffer is destroyed before a newer one that overlaps it. So views are released in
//! reverse order of creation, and only when no enqueued launch can delay their destruction.

use crate::api::Object;
use crate::view::View;
use clove_runtime::Result;
use std::sync::Arc;

/// Bounds the cache, since a program may create any number of sub-buffers and queues.
const MAX_ENTRY_COUNT: usize = 256;

#[derive(Default)]
pub struct ViewCache {
    /// In order of creation.
    views: Vec<(View, Arc<Object>)>,
    /// The queues that may have launches with these views.
    queues: Vec<Object>,
}

impl ViewCache {
    pub fn get(&self, view: &View) -> Option<Arc<Object>> {
        self.views.iter().find(|(known, _)| known == view).map(|(_, object)| object.clone())
    }

    pub fn insert(&mut self, view: View, object: Object) -> Arc<Object> {
        self.views.push_mut((view, Arc::new(object))).1.clone()
    }

    /// Records that a launch on `queue` is about to use a view. If the cache is full, it first waits for the earlier
    /// launches and releases their views.
    pub fn prepare_for_launch(&mut self, queue: &Object) -> Result<()> {
        if self.views.len() + self.queues.len() >= MAX_ENTRY_COUNT {
            // A launch that has its view but is not enqueued yet holds a reference.
            let is_retained =
                |(view, object): &(View, _)| matches!(view, View::StagedImage(..)) || Arc::strong_count(object) > 1;
            let retained_count = self.views.iter().rposition(is_retained).map_or(0, |index| index + 1);
            let has_pending_launch = self.views.iter().any(|(_, object)| Arc::strong_count(object) > 1);
            self.queues.iter().try_for_each(Object::finish)?;
            self.queues.retain(|_| has_pending_launch);
            self.truncate(retained_count);
        }
        if self.queues.iter().all(|known| known.raw() != queue.raw()) {
            self.queues.push(queue.retain_queue()?);
        }
        Ok(())
    }

    fn truncate(&mut self, length: usize) {
        self.views.drain(length..).rev().for_each(drop);
    }
}

impl Drop for ViewCache {
    fn drop(&mut self) {
        self.truncate(0);
    }
}
