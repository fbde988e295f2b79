//! The settings of a run that are one of a few words.

choices! {
    /// The settings that a run departs from.
    pub enum Preset ("preset") {
        /// 5 states, orthogonal features, the model context, 10 layers, sparse parameters; 20,000 tasks of 1 step.
        Model,
        /// 10 states, 4 general features, trajectory:30, 3 layers, all entries free; 4,000 tasks of 5 steps.
        Trajectory,
    }
}

choices! {
    /// The kind of random task.
    pub enum Chain ("chain") {
        /// Each state leads to one of the next two, and the last to any.
        Boyan,
        /// Each state leads to any.
        Dense,
        /// A ring with random extra edges and no self-loops.
        Loop,
        /// CartPole with random physics, seen through 16 tiles; its values are estimated.
        CartPole = "cartpole",
    }
}

choices! {
    /// The features of a random task.
    pub enum Features ("kind of features") {
        /// The identity matrix.
        OneHot,
        /// A uniformly random orthogonal matrix for each task.
        Orthogonal,
        /// Entries uniform in (−1, 1).
        General,
    }
}

choices! {
    /// What a step follows.
    pub enum Update ("update") {
        /// The mean over a batch of sampled transitions.
        Sampled,
        /// The expected update Δ, as `ictd neu` defines it: of a random task, or of all the given ones.
        Expected,
    }
}

choices! {
    /// How a `trajectory:N` context is sampled.
    pub enum Window ("window") {
        /// Sliding, or fixed if one trajectory would leave some queried states for good, as in an episodic task.
        Auto,
        /// Context and query move along one trajectory, one transition for each sample.
        Sliding,
        /// One fresh context for each step, and independent queries.
        Fixed,
    }
}

choices! {
    /// How an update becomes a step.
    pub enum Method ("optimizer") {
        /// Adam, with L2 decay.
        Adam,
        /// Plain steps along the update.
        Sgd,
    }
}
