//! Files fetched once from the network.
