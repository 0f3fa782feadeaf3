//! What keeps a model from being evaluated or unrolled.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelLimit {
    #[error("a fraction has more than {bits} bits, which is the limit")]
    LongFraction { bits: usize },
    #[error("a quantity stands where it cannot be computed: use it in a property, outside `next`, `floor` and `ceil`")]
    MisplacedQuantity,
    #[error("a value is known only as an interval, which is too wide to compare or round it; try to simplify it")]
    Unsettled,
    #[error("a `shared var` needs the central scheduler: use `--scheduler central`")]
    SharedVariable,
    #[error("`faults` needs a byte for every configuration, and there are too many")]
    FaultsTable,
    #[error("an unordered channel's contents times its messages are more than {most}; try a smaller capacity")]
    UnorderedChannel { most: u64 },
    #[error(
        "the rules and properties unroll to more than {most} expressions on this network; \
         try shorter loops or a smaller network"
    )]
    Expressions { most: u64 },
    #[error("a list, or the ways for one node to move, has more than {most} entries; try smaller ranges")]
    Cases { most: usize },
    #[error("the numbers under `floor`, `ceil`, `log2` or `sqrt` have more than {most} values; try smaller ranges")]
    Rounding { most: usize },
}
