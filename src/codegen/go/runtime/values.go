// Package loam has what every Loam program needs: references, expressions and the language's own
// blocks. A reference is a value that the program can pass on, but that only the plan or the apply
// knows. Its zero value means "not set".
package loam

import "fmt"

// Expr is what every reference embeds.
type Expr struct {
	node *any // As the record holds it. Nil if the value is not set.
}

func (e Expr) expr() Expr { return e }

// Format ends the program, since a reference has no text yet.
func (Expr) Format(fmt.State, rune) { fail("a reference has no text yet; use loam.Text") }

// MarshalJSON ends the program, since a reference has no value yet.
func (Expr) MarshalJSON() ([]byte, error) {
	fail("a reference has no value yet; use fn.Jsonencode")
	return nil, nil
}

// Value is any reference.
type Value interface{ expr() Expr }

// Ref is the constraint that all types of reference meet.
type Ref interface {
	~struct{ Expr }
	Value
}

// In is what may be given where T is expected: a T, or the struct of an object's attributes.
type In[T any] interface{ Fits(T) }

func wrap[T Ref](node any) T { return T{Expr{&node}} }

func operation[T Ref](kind string, operands ...any) T {
	return wrap[T](map[string]any{kind: encode(operands)})
}

// String is a reference to a string.
type String struct{ Expr }

// Number is a reference to a number.
type Number struct{ Expr }

// Bool is a reference to a truth value.
type Bool struct{ Expr }

// Untyped is a reference of any type. Cast gives it one.
type Untyped struct{ Expr }

// These make each type an In.

func (String) Fits(String)   {}
func (Number) Fits(Number)   {}
func (Bool) Fits(Bool)       {}
func (Untyped) Fits(Untyped) {}

func (String) constraint() string { return "string" }
func (Number) constraint() string { return "number" }
func (Bool) constraint() string   { return "bool" }

func constraintOf[T Ref]() string {
	var zero T
	if typed, ok := any(zero).(interface{ constraint() string }); ok {
		return typed.constraint()
	}
	return "any"
}

// Str is text, which stays text whatever it holds.
func Str(text string) String { return Cast[String](text) }

// Num is a number.
func Num[N ~int | ~int32 | ~int64 | ~uint | ~uint16 | ~uint32 | ~uint64 | ~float64](n N) Number {
	return Cast[Number](n)
}

// Truth is true or false.
func Truth(truth bool) Bool { return Cast[Bool](truth) }

// The two truth values.
var (
	True  = Truth(true)
	False = Truth(false)
)

// Null is the absence of a value, said aloud.
func Null[T Ref]() T { return wrap[T](nil) }

// Cast takes any value as a reference of type T. It converts nothing.
func Cast[T Ref](value any) T { return wrap[T](encode(value)) }

// Expression is code in the configuration language, such as "path.module" or a name from a .tf file.
func Expression[T Ref](code string) T { return operation[T]("code", code) }

// Attr is an attribute by its name. The generated methods are typed.
func Attr[T Ref](object Value, name string) T { return operation[T]("attr", object, name) }

// Attr is an attribute by its name.
func (u Untyped) Attr(name string) Untyped { return Attr[Untyped](u, name) }

// Index is an item by its index or key.
func (u Untyped) Index(key any) Untyped { return operation[Untyped]("index", u, key) }

// Text joins strings, numbers and references.
func Text(parts ...any) String { return operation[String]("text", parts...) }

// Equal compares any two values.
func Equal(a, b any) Bool { return operation[Bool]("binary", "==", a, b) }

// When is one of two values, chosen once the condition is known.
func When[T Ref](condition Bool, then, otherwise In[T]) T {
	return operation[T]("if", condition, then, otherwise)
}

type spread []any

// Spread makes the items of a slice separate arguments of Call.
func Spread[T any](items []T) any {
	all := make(spread, len(items))
	for i, item := range items {
		all[i] = item
	}
	return all
}

// Call calls a function by its name. The generated functions are typed.
func Call[T Ref](function string, arguments ...any) T {
	operands := []any{function}
	for _, argument := range arguments {
		if items, ok := argument.(spread); ok {
			operands = append(operands, items...)
		} else {
			operands = append(operands, argument)
		}
	}
	return operation[T]("call", operands...)
}

// Arithmetic and ordering.

func (n Number) Plus(other Number) Number      { return operation[Number]("binary", "+", n, other) }
func (n Number) Minus(other Number) Number     { return operation[Number]("binary", "-", n, other) }
func (n Number) Times(other Number) Number     { return operation[Number]("binary", "*", n, other) }
func (n Number) DividedBy(other Number) Number { return operation[Number]("binary", "/", n, other) }
func (n Number) Modulo(other Number) Number    { return operation[Number]("binary", "%", n, other) }
func (n Number) LessThan(other Number) Bool    { return operation[Bool]("binary", "<", n, other) }
func (n Number) AtMost(other Number) Bool      { return operation[Bool]("binary", "<=", n, other) }
func (n Number) GreaterThan(other Number) Bool { return operation[Bool]("binary", ">", n, other) }
func (n Number) AtLeast(other Number) Bool     { return operation[Bool]("binary", ">=", n, other) }

// Logic.

func (b Bool) And(other Bool) Bool { return operation[Bool]("binary", "&&", b, other) }
func (b Bool) Or(other Bool) Bool  { return operation[Bool]("binary", "||", b, other) }
func (b Bool) Not() Bool           { return operation[Bool]("unary", "!", b) }
