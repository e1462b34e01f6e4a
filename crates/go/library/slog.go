// Package slog has loggers whose lines nobody reads. They still read their operands.
package slog

import (
	"context"
	"io"
	"os"
	"time"
)

type Level int

const (
	LevelDebug Level = -4
	LevelInfo  Level = 0
	LevelWarn  Level = 4
	LevelError Level = 8
)

type Leveler interface{ Level() Level }

func (l Level) Level() Level { return l }

type Attr struct {
	Key   string
	value any
}

func Any(key string, value any) Attr                { return Attr{key, value} }
func Bool(key string, value bool) Attr              { return Attr{key, value} }
func Duration(key string, value time.Duration) Attr { return Attr{key, value} }
func Int(key string, value int) Attr                { return Attr{key, value} }
func Int64(key string, value int64) Attr            { return Attr{key, value} }
func String(key, value string) Attr                 { return Attr{key, value} }

type Handler interface {
	Enabled(ctx context.Context, level Level) bool
}

type HandlerOptions struct {
	AddSource bool
	Level     Leveler
}

type TextHandler struct{ least Leveler }

func NewTextHandler(out io.Writer, options *HandlerOptions) *TextHandler {
	if file, ok := out.(*os.File); out != io.Discard && (!ok || file.isOutput && isCapturing()) {
		refuse("a structured log that is read")
	}
	if options == nil || options.Level == nil {
		return &TextHandler{LevelInfo}
	}
	return &TextHandler{options.Level}
}

func (h *TextHandler) Enabled(_ context.Context, level Level) bool { return level >= h.least.Level() }

type JSONHandler struct{ *TextHandler }

func NewJSONHandler(out io.Writer, options *HandlerOptions) *JSONHandler {
	return &JSONHandler{NewTextHandler(out, options)}
}

var DiscardHandler Handler = &TextHandler{Level(1 << 62)}

type Logger struct{ handler Handler }

func New(handler Handler) *Logger {
	switch handler.(type) {
	case *TextHandler, *JSONHandler:
	default:
		refuse("a `slog.Handler` of one's own")
	}
	return &Logger{handler}
}

func Default() *Logger { return &Logger{&TextHandler{LevelInfo}} }

func read(operands []any) {
	for _, operand := range operands {
		if attr, ok := operand.(Attr); ok {
			operand = attr.value
		}
		describe(listed, "", []any{operand})
	}
}

func (l *Logger) With(operands ...any) *Logger { read(operands); return &Logger{l.handler} }

func (l *Logger) Log(ctx context.Context, level Level, message string, operands ...any) {
	if l.handler.Enabled(ctx, level) {
		read(operands)
	}
}

func (l *Logger) Debug(message string, operands ...any) { l.Log(nil, LevelDebug, message, operands...) }
func (l *Logger) Info(message string, operands ...any)  { l.Log(nil, LevelInfo, message, operands...) }
func (l *Logger) Warn(message string, operands ...any)  { l.Log(nil, LevelWarn, message, operands...) }
func (l *Logger) Error(message string, operands ...any) { l.Log(nil, LevelError, message, operands...) }

func With(operands ...any) *Logger          { return Default().With(operands...) }
func Debug(message string, operands ...any) { Default().Debug(message, operands...) }
func Info(message string, operands ...any)  { Default().Info(message, operands...) }
func Warn(message string, operands ...any)  { Default().Warn(message, operands...) }
func Error(message string, operands ...any) { Default().Error(message, operands...) }
