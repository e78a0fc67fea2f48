//! The kinds of node, operator and cast that Lanescope has a rule for, under clang's own names.

use serde::{Deserialize, Deserializer};

#[derive(Debug, Default, PartialEq, Eq, strum::AsRefStr, strum::EnumString)]
pub enum Kind {
    // Declarations
    EnumConstantDecl,
    EnumDecl,
    FieldDecl,
    FunctionDecl,
    ParmVarDecl,
    RecordDecl,
    TypedefDecl,
    VarDecl,

    // Statements
    AttributedStmt,
    BreakStmt,
    CaseStmt,
    CompoundStmt,
    ContinueStmt,
    DeclStmt,
    DefaultStmt,
    DoStmt,
    ForStmt,
    GCCAsmStmt,
    GotoStmt,
    IfStmt,
    LabelStmt,
    NullStmt,
    ReturnStmt,
    SwitchStmt,
    WhileStmt,

    // Expressions
    ArraySubscriptExpr,
    AsTypeExpr,
    BinaryConditionalOperator,
    BinaryOperator,
    BlockExpr,
    CStyleCastExpr,
    CallExpr,
    CompoundAssignOperator,
    CompoundLiteralExpr,
    ConditionalOperator,
    ConstantExpr,
    DeclRefExpr,
    ExtVectorElementExpr,
    FloatingLiteral,
    GenericSelectionExpr,
    ImplicitCastExpr,
    InitListExpr,
    IntegerLiteral,
    MemberExpr,
    OffsetOfExpr,
    OpaqueValueExpr,
    ParenExpr,
    PredefinedExpr,
    StmtExpr,
    StringLiteral,
    UnaryExprOrTypeTraitExpr,
    UnaryOperator,

    // Attributes
    AlignedAttr,
    ConstAttr,
    DeviceKernelAttr,
    MaxFieldAlignmentAttr,
    OpenCLKernelAttr,
    OverloadableAttr,
    PackedAttr,
    PureAttr,
    ReqdWorkGroupSizeAttr,

    /// An empty place among a node's children, such as the condition of `for (;;)`.
    #[default]
    Absent,
    /// Any other kind, with its name. The passes only look at its children.
    #[strum(default, transparent)]
    Other(Box<str>),
}

impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&str>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// Clang ends each name with its family, which also places the kinds that are [`Kind::Other`].
impl Kind {
    pub fn is_statement(&self) -> bool {
        self.as_ref().ends_with("Stmt")
    }

    /// Whether it declares a variable or a parameter.
    pub fn is_variable(&self) -> bool {
        self.as_ref().ends_with("VarDecl")
    }

    pub fn is_attribute(&self) -> bool {
        self.as_ref().ends_with("Attr")
    }

    pub fn is_comment(&self) -> bool {
        self.as_ref().ends_with("Comment")
    }
}

/// An operator's symbol. The node's [`Kind`] says whether it is unary or binary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Operator {
    #[serde(rename = "=")]
    Assign,
    #[serde(rename = ",")]
    Comma,
    #[serde(rename = "&&")]
    LogicalAnd,
    #[serde(rename = "||")]
    LogicalOr,
    #[serde(rename = "*")]
    Star,
    #[serde(rename = "&")]
    Ampersand,
    #[serde(rename = "++")]
    Increment,
    #[serde(rename = "--")]
    Decrement,
    #[serde(rename = "+")]
    Plus,
    #[serde(rename = "-")]
    Minus,
    #[serde(rename = "/")]
    Slash,
    #[serde(rename = "%")]
    Percent,
    #[serde(rename = "+=")]
    PlusAssign,
    #[serde(rename = "/=")]
    SlashAssign,
    #[serde(rename = "%=")]
    PercentAssign,
    /// Any other operator, or none.
    #[default]
    #[serde(other)]
    Other,
}

/// What a cast does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum CastKind {
    /// Reads a variable or memory.
    LValueToRValue,
    ArrayToPointerDecay,
    FunctionToPointerDecay,
    BuiltinFnToFnPtr,
    NullToPointer,
    AddressSpaceConversion,
    IntegralToPointer,
    PointerToIntegral,
    FloatingToIntegral,
    /// From one floating-point type to another.
    FloatingCast,
    VectorSplat,
    ToVoid,
    /// Changes only the type, as from one pointer to another.
    BitCast,
    /// Changes at most the qualifiers.
    NoOp,
    /// Any other cast, or none.
    #[default]
    #[serde(other)]
    Other,
}
