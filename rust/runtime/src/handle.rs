//! What the runtime's public types have in common.

/// Declares a shared handle, which compares, hashes and prints by identity.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident($inner:ty)) => {
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $name(std::sync::Arc<$inner>);

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                std::sync::Arc::ptr_eq(&self.0, &other.0)
            }
        }

        impl Eq for $name {}

        impl std::hash::Hash for $name {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::sync::Arc::as_ptr(&self.0).hash(state);
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                write!(formatter, "{}@{:p}", stringify!($name), std::sync::Arc::as_ptr(&self.0))
            }
        }
    };
}

/// Declares an enum whose values are OpenCL's constants.
macro_rules! cl_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $constant:ident),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u32)]
        pub enum $name {
            $($variant = $crate::cl::$constant),+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn from_cl(value: u32) -> Option<Self> {
                Self::ALL.iter().copied().find(|known| *known as u32 == value)
            }
        }
    };
}

pub(crate) use {cl_enum, handle};
